"""Remembers whom a name in a meeting means, once a person has said so."""

import re
import time
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import Person
from bot.store.database import batches
from bot.store.tables import NameRow, RunRow

LONGEST = 200
"""A name is a key, and PostgreSQL indexes none over 2,700 bytes."""
_PLACEHOLDER = re.compile(
    r"(speaker|spk|participant|guest|user|caller|unknown|unidentified)([\W_]*(speaker|user|\d++|\b[a-z]))*\W*"
    r"|\w?[\W\d_]*"
)


def is_placeholder(name: str) -> bool:
    """Return whether it is a label such as "Speaker 1", which is someone else in every meeting."""
    return bool(_PLACEHOLDER.fullmatch(name.casefold()))


def remember(session: Session, run: RunRow, person: Person) -> None:
    """Store a meeting's answer for a name. A person with no user is not in Slack."""
    if len(name := person.name.casefold()) <= LONGEST:
        session.merge(
            NameRow(channel=run.channel, name=name, run_id=run.id, user=person.user, at=time.time())
        )


def recall(session: Session, run: RunRow, names: Collection[str]) -> dict[str, Person]:
    """Return the answer for each name that has one: the meeting's own, or else its channel's latest."""
    found: dict[str, NameRow] = {}
    for some in batches(sorted({name.casefold() for name in names})):
        query = select(NameRow).filter_by(channel=run.channel).where(NameRow.name.in_(some))
        for row in session.scalars(query.order_by(NameRow.run_id == run.id, NameRow.at)):
            if row.run_id == run.id or not is_placeholder(row.name):
                found[row.name] = row
    return {
        name: Person(name=name, user=found[key].user) for name in names if (key := name.casefold()) in found
    }
