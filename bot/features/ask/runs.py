"""Starts the run that answers a question."""

import datetime as dt
import time

from agents.records.inquiry import Inquiry
from bot.engine import control
from bot.engine.core import Engine
from bot.features.ask import threads
from bot.store.runs import is_direct
from bot.store.tables import RunRow

EARLIER = 4
"""How many of a conversation's earlier questions a new one follows."""
DIRECT_PAUSE = 3600
"""Seconds for which a question in a DM is followed by later ones that are in no thread."""


def start(
    engine: Engine,
    key: str,
    channel: str,
    thread: str | None,
    by: str,
    question: str,
    message: str | None = None,
    today: dt.date | None = None,
) -> int | None:
    """Start a question's run, and return its id. A second start with the same `key` returns None."""
    follows, about = _earlier_questions(engine, channel, thread), tuple[str, ...]()
    if thread and (meeting := threads.meeting_of(engine, channel, thread)):
        with engine.view(meeting.run_id) as run:
            follows, about = (meeting.name, *follows), threads.items_repeated(run, question)
    inquiry = Inquiry(
        question=question,
        by=by,
        message=message,
        today=today,
        direct=is_direct(channel),
        follows=follows,
        about=about,
    )
    return control.start_once(
        engine, RunRow(origin=key, channel=channel, thread=thread, started_by=by), inquiry
    )


def _earlier_questions(engine: Engine, channel: str, thread: str | None) -> tuple[str, ...]:
    with engine.database.read() as session:
        if thread:
            earlier = threads.belongs(session, channel, thread)
        elif is_direct(channel):
            recent = RunRow.started_at > time.time() - DIRECT_PAUSE
            earlier = recent & (RunRow.channel == channel) & RunRow.thread.is_(None)
        else:
            return ()
        return tuple(row.name for row in threads.subjects(session, [Inquiry.kind], earlier)[-EARLIER:])
