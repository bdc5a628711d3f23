"""Starts a meeting once in its channel, whichever ways it comes."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.queries.same_meeting import earlier_run, sketch_of
from bot.routing import AnyAgent
from bot.store.calls import charge
from bot.store.tables import RunRow


class AlreadySubmitted(Refused):
    def __init__(self, earlier: RunRow) -> None:
        super().__init__("I have read this transcript before.")
        self.earlier = earlier


def start_meeting(
    engine: Engine,
    row: RunRow,
    meeting: Meeting,
    transcript: Transcript,
    only: AnyAgent | None = None,
    needs_start: bool = False,
) -> RunRow:
    """Start a meeting's run, or return the one that has the row's `origin`. It checks no permission.

    A meeting that nobody uploaded is started by `UNASKED` and has no `thread`: its recap heads its own.
    If the row has a `content`, raises AlreadySubmitted when another request has brought this meeting.
    """
    compares = row.content and meeting.kind == Meeting.kind
    row.sketch = sketch_of(transcript) if compares else None

    def require_new(session: Session, after: int = 0) -> None:
        if compares and (earlier := earlier_run(session, row, meeting, transcript, after)):
            session.expunge(earlier)  # The rollback would empty it.
            raise AlreadySubmitted(earlier)

    with engine.database.read() as session:
        if same := _with_origin(session, row.origin):
            return same
        compared = session.scalar(select(func.max(RunRow.id))) or 0
        require_new(session)
    # Under the write lock, only what has come meanwhile is left to compare.
    if control.start_once(
        engine, row, meeting, transcript, only, needs_start, lambda session: require_new(session, compared)
    ):
        if transcript.file_hash:
            with engine.database.write() as session:
                charge(session, transcript.file_hash, row.id)
        return row
    if earlier := control.started_before(engine, row):
        raise AlreadySubmitted(earlier)
    with engine.database.read() as session:
        return session.scalars(select(RunRow).filter_by(origin=row.origin)).one()


def _with_origin(session: Session, origin: str | None) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(origin=origin)) if origin else None
