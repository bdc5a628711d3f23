"""Stores who has joined a stand-up, and who is away."""

import datetime as dt

from sqlalchemy import delete, update

from bot.engine.core import Engine
from bot.features.standups import queries
from bot.store.tables import ParticipantRow


def everyone(engine: Engine, channel: str) -> list[ParticipantRow]:
    with engine.database.read() as session:
        return queries.participants(session, channel)


def find(engine: Engine, channel: str, user: str) -> ParticipantRow | None:
    with engine.database.read() as session:
        return session.get(ParticipantRow, (channel, user))


def join(engine: Engine, channel: str, user: str, name: str, zone: str) -> ParticipantRow:
    with engine.database.write() as session:
        person = session.get(ParticipantRow, (channel, user))
        if person is None:
            session.add(person := ParticipantRow(channel=channel, user=user, away_from=None, back_on=None))
        person.name, person.zone = name, zone
    return person


def leave(engine: Engine, channel: str, user: str) -> None:
    """Remove a participant. Their answers and blockers stay."""
    with engine.database.write() as session:
        session.execute(delete(ParticipantRow).filter_by(channel=channel, user=user))


def update_profile(engine: Engine, person: ParticipantRow, name: str, zone: str) -> None:
    if (person.name, person.zone) != (name, zone):
        _set(engine, person, name=name, zone=zone)


def set_away(
    engine: Engine, person: ParticipantRow, back_on: dt.date | None, away_from: dt.date | None = None
) -> None:
    _set(engine, person, away_from=away_from, back_on=back_on)


def _set(engine: Engine, person: ParticipantRow, **values: object) -> None:
    with engine.database.write() as session:
        theirs = update(ParticipantRow).filter_by(channel=person.channel, user=person.user)
        session.execute(theirs.values(values))
    for name, value in values.items():
        setattr(person, name, value)
