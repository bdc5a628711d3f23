"""Starts the run that answers a question."""

from sqlalchemy import select

from agents.records.inquiry import Inquiry
from agents.records.meeting import Meeting
from bot.engine import control
from bot.engine.core import Engine
from bot.store import runs
from bot.store.tables import RecordRow, RunRow

EARLIER = 2
"""How many of a thread's earlier questions a new one follows."""


def start(engine: Engine, key: str, channel: str, thread: str | None, by: str, question: str) -> int | None:
    """Start a question's run, and return its id. A second start with the same `key` returns None."""
    follows = _earlier_subjects(engine, channel, thread) if thread else ()
    inquiry = Inquiry(question=question, by=None if thread else by, follows=follows)
    row = RunRow(origin=key, channel=channel, thread=thread, started_by=by)
    return control.start_once(engine, row, inquiry)


def _earlier_subjects(engine: Engine, channel: str, thread: str) -> tuple[str, ...]:
    """Return the subjects that "it" and "this meeting" may mean in a thread, oldest first."""
    with engine.database.read() as session:
        head = runs.headed_by(session, channel, thread)
        here = select(RunRow.id).filter_by(channel=channel, thread=thread).where(RunRow.state != "forgotten")
        ids = [*([head.id] if head else []), *session.scalars(here)]
        subjects = select(RecordRow.name, RecordRow.kind).where(RecordRow.run_id.in_(ids))
        found = session.execute(subjects.filter_by(leg_id=None).order_by(RecordRow.id)).all()
    kinds = engine.routing.kinds
    meetings = [name for name, kind in found if issubclass(kinds[kind], Meeting)]
    return (*meetings[-1:], *[name for name, kind in found if kind == Inquiry.kind][-EARLIER:])
