"""Finds a stand-up's people, turns, blockers and summaries."""

import datetime as dt

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.store.tables import BlockerRow, ParticipantRow, RunRow, TurnRow


def origin(channel: str, day: dt.date) -> str:
    """Return the origin of a summary's run. Within a channel, these sort by day."""
    return f"standup {channel} {day}"


def summary(session: Session, channel: str, day: dt.date) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(origin=origin(channel, day)))


def summarised(session: Session, channel: str, since: dt.date) -> list[dt.date]:
    """Return the days from `since` on that have a summary, in order."""
    within = RunRow.origin.between(origin(channel, since), origin(channel, dt.date.max))
    origins = session.scalars(select(RunRow.origin).filter_by(channel=channel).where(within))
    return sorted(dt.date.fromisoformat(name.split()[-1]) for name in origins if name)


def participants(session: Session, channel: str) -> list[ParticipantRow]:
    query = select(ParticipantRow).filter_by(channel=channel)
    return list(session.scalars(query.order_by(ParticipantRow.name, ParticipantRow.user)))


def turn(session: Session, person: ParticipantRow, day: dt.date) -> TurnRow:
    """Return the person's turn for the day, locked for update. It is added if there is none yet."""
    row = session.get(TurnRow, (person.channel, day, person.user), with_for_update=True)
    if row is None:
        row = TurnRow(
            channel=person.channel,
            day=day,
            user=person.user,
            name=person.name,
            state="due",
            questions={},
            answers={},
        )
        session.add(row)
    return row


def turns(session: Session, channel: str, first: dt.date, last: dt.date) -> list[TurnRow]:
    """Return the turns from `first` to `last`, in the order of their answers and then of their names."""
    query = select(TurnRow).filter_by(channel=channel).where(TurnRow.day.between(first, last))
    return list(
        session.scalars(query.order_by(TurnRow.answered_at.nulls_first(), TurnRow.name, TurnRow.user))
    )


def last_answered(session: Session, channel: str, user: str, before: dt.date) -> TurnRow | None:
    theirs = select(TurnRow).filter_by(channel=channel, user=user, state="answered")
    return session.scalar(theirs.where(TurnRow.day < before).order_by(TurnRow.day.desc()).limit(1))


def open_blockers(session: Session, person: ParticipantRow, before: dt.date) -> list[BlockerRow]:
    query = select(BlockerRow).filter_by(channel=person.channel, user=person.user, cleared_at=None)
    return list(session.scalars(query.where(BlockerRow.day < before).order_by(BlockerRow.id)))


def listed_blockers(session: Session, channel: str, day: dt.date, posted_at: float) -> list[BlockerRow]:
    """Return the day's blockers and the earlier ones that were open at `posted_at`, oldest first."""
    said = BlockerRow.id.in_(select(TurnRow.blocker_id).filter_by(channel=channel, day=day))
    listed = said | BlockerRow.cleared_at.is_(None) | (BlockerRow.cleared_at > posted_at)
    query = select(BlockerRow).filter_by(channel=channel).where(BlockerRow.day <= day, listed)
    return list(session.scalars(query.order_by(BlockerRow.day, BlockerRow.id)))
