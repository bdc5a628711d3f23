"""Keeps coding agents' requests in the inbox, which is how one from another process reaches the bot.

The inbox's keys outlive their events, so they also count each person's requests for the rate limit.
"""

import math
import time
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.text import counted
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.store.database import Database
from bot.store.tables import InboxRow, RunRow

FROM_AGENT = "coding agent "
"""Begins the key of a request in the inbox, and the origin of its run."""
MOST_AN_HOUR = 10
HOUR = 3600


class AgentRequest(Event):
    """A coding agent proposed a decision or asked a question. Its words are already masked."""

    event: Literal["coding agent"] = "coding agent"
    kind: Literal["decision", "question"]
    channel: str
    by: str
    text: str
    reason: str = ""
    architectural: bool = False

    @property
    def id(self) -> str:
        """The same whenever one person's agents send the same statement or question to one channel."""
        return short_hash([self.kind, self.channel, self.by, self.text.casefold().split()])


def store(database: Database, request: AgentRequest) -> None:
    """Store a request, unless it has a card or waits for one. Raise Refused if its sender is at the limit."""
    theirs, now = f"{FROM_AGENT}{request.by} ", time.time()
    recent = select(InboxRow.at).where(InboxRow.key.startswith(theirs, autoescape=True))
    with database.write() as session:
        if run_of(session, request.id) or waiting(session, request.id):
            return
        sent = session.scalars(recent.where(InboxRow.at > now - HOUR)).all()
        if len(sent) >= MOST_AN_HOUR:
            wait = counted(math.ceil((min(sent) + HOUR - now) / 60), "minute")
            raise Refused(
                f"Nothing was sent: one person's agents may send {MOST_AN_HOUR} cards an hour. "
                f"Tell the person you work for, or try again in {wait}."
            )
        # With the time, so that what was dropped or forgotten can be sent again.
        session.add(InboxRow(key=f"{theirs}{now} {request.id}", body=request.model_dump_json(), due=now))


def waiting(session: Session, id: str) -> AgentRequest | None:
    """Return the request with this id, if the bot has yet to take it up."""
    bodies = select(InboxRow.body).where(InboxRow.due > 0, InboxRow.key.startswith(FROM_AGENT))
    requests = (AgentRequest.model_validate_json(body) for body in session.scalars(bodies) if body)
    return next((one for one in requests if one.id == id), None)


def run_of(session: Session, id: str) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(origin=origin_of(id)))


def origin_of(id: str) -> str:
    return FROM_AGENT + id
