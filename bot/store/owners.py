"""Remembers whom a spoken name means, once a person has said so."""

import re

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agents.records import Person
from bot.store.tables import OwnerRow, RunRow

LONGEST = 200
"""A name is a key, and PostgreSQL indexes none over 2,700 bytes."""
# "Speaker 1" is someone else in every meeting.
_PLACEHOLDER = re.compile(r"(speaker|participant|guest|unknown|unidentified)([\W_]*(speaker|\d+|[a-z]))?")


def remember(session: Session, run: RunRow, person: Person) -> None:
    name = person.name.casefold()
    if not person.user:
        session.execute(delete(OwnerRow).filter_by(channel=run.channel, name=name))
    elif len(name) <= LONGEST and not _PLACEHOLDER.fullmatch(name):
        session.merge(OwnerRow(channel=run.channel, name=name, user=person.user, run_id=run.id))


def recall(session: Session, channel: str, name: str) -> str | None:
    return session.scalar(select(OwnerRow.user).filter_by(channel=channel, name=name.casefold()))
