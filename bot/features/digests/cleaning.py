"""Deletes the scheduled checks and digests that had nothing to say."""

from sqlalchemy import delete, exists, func, select

from bot.engine.core import Engine
from bot.engine.run import STOPPED, WORKING
from bot.events.cleaning import log_removed
from bot.features.digests.runs import COVERS, series_of
from bot.features.digests.schedules import ALERTS, DIGEST
from bot.store.tables import (
    UNASKED,
    CallRow,
    IndexedRow,
    IntentRow,
    LegRow,
    RecordRow,
    RunRow,
    StepRow,
)


def delete_silent_runs(engine: Engine, before: float) -> None:
    """Delete old runs that posted nothing. The latest of a series stays: the next covers the time since."""
    own = StepRow.run_id == RunRow.id
    silent = select(RunRow.id).where(
        RunRow.started_at < before,
        RunRow.started_by == UNASKED,
        ~RunRow.undrawn,
        ~exists().where(own, StepRow.state != "idle"),
        ~exists().where(RecordRow.run_id == RunRow.id, RecordRow.leg_id.is_not(None)),
        ~exists().where(IntentRow.run_id == RunRow.id),
        ~exists().where(CallRow.run_id == RunRow.id),
    )
    runs: list[int] = []
    with engine.database.read() as session:
        for job, about in ((ALERTS, ""), *((DIGEST, frequency) for frequency in COVERS)):
            series = RunRow.origin.startswith(series_of(job, about))
            counts = ~exists().where(own, StepRow.state.in_((*WORKING, *STOPPED)))
            latest = select(RunRow.channel, func.max(RunRow.id)).where(series, counts)
            for channel, last in session.execute(latest.group_by(RunRow.channel)).all():
                runs += session.scalars(silent.where(series, RunRow.channel == channel, RunRow.id < last))
    for run in runs:
        if engine.winding_down:
            return
        with engine.database.write() as session:
            for table in (IndexedRow, RecordRow, StepRow, LegRow):
                session.execute(delete(table).filter_by(run_id=run))
            session.execute(delete(RunRow).filter_by(id=run))
    log_removed("silent checks and digests", len(runs))
