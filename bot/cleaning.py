"""Removes what would otherwise grow for ever. Never what a person decided, or what was sent."""

import logging
import time

from sqlalchemy import delete, exists, func, select

from agents.interfaces.activity import DAY
from bot.engine.core import Engine
from bot.engine.run import STOPPED, UNFINISHED, WORKING
from bot.features.digests.schedules import ALERTS, COVERS, DIGEST, series_of
from bot.integrations.git.repository import drop_unused
from bot.store import cursors
from bot.store.coordinator import Coordinator
from bot.store.tables import (
    UNASKED,
    AuditRow,
    CallRow,
    CheckpointRow,
    InboxRow,
    IndexedRow,
    IntentRow,
    LegRow,
    RecordRow,
    ReplyRow,
    RunRow,
    StepRow,
)

log = logging.getLogger(__name__)

KEPT = 30 * DAY
"""Slack redelivers for a day at most, and the latest that a slot is made up for is a stand-up's six days."""
BATCH = 500


def clean_up(engine: Engine, coordinator: Coordinator) -> None:
    before = time.time() - KEPT
    with coordinator.trying("clean up") as mine:
        if mine:
            _note("inbox keys", _inbox_keys(engine, before))
            _note("notebooks and saved replies", _working_papers(engine, before))
            _note("silent checks and digests", _silent_runs(engine, before))
    _note("cached folders", drop_unused(engine.settings.home))


def _note(what: str, count: int) -> None:
    if count:
        log.info("Removed old %s: %s", what, count)


def _inbox_keys(engine: Engine, before: float) -> int:
    """A message that catching up will read again keeps its key, however long the bot was off."""
    unread = (cursors.unread_from(one) - DAY for one in cursors.by_channel(engine.database).values())
    before = min([before, *unread])
    old = select(InboxRow.key).where(InboxRow.due.is_(None), InboxRow.at < before).limit(BATCH)
    removed = 0
    while not engine.winding_down:
        with engine.database.write() as session:
            batch = session.connection().execute(delete(InboxRow).where(InboxRow.key.in_(old))).rowcount
        removed += batch
        if batch < BATCH:
            break
    return removed


def _working_papers(engine: Engine, before: float) -> int:
    """They only save asking a model again. A run that someone may still Retry or Continue keeps them."""
    own = StepRow.run_id == RunRow.id
    finished = select(RunRow.id).where(
        RunRow.id.in_(select(ReplyRow.run_id).union(select(CheckpointRow.run_id))),
        ~exists().where(AuditRow.run_id == RunRow.id, AuditRow.at >= before),
        RunRow.id.not_in(select(StepRow.run_id).where(StepRow.state.in_(WORKING))),
        (RunRow.state == "cancelled") | ~exists().where(own, StepRow.state.in_(UNFINISHED)),
        RunRow.id.not_in(select(RecordRow.run_id).where(RecordRow.waits_since > 0)),
    )
    with engine.database.read() as session:
        runs = session.execute(finished.add_columns(RunRow.version)).all()
    removed = 0
    for run, version in runs:
        if engine.winding_down:
            break
        with engine.database.write() as session:
            if session.scalar(select(RunRow.version).filter_by(id=run)) == version:
                for table in (ReplyRow, CheckpointRow):
                    removed += session.connection().execute(delete(table).filter_by(run_id=run)).rowcount
    return removed


def _silent_runs(engine: Engine, before: float) -> int:
    """The latest of each series stays, however old: the next one covers the time since it."""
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
    for done, run in enumerate(runs):
        if engine.winding_down:
            return done
        with engine.database.write() as session:
            for table in (IndexedRow, RecordRow, StepRow, LegRow):
                session.execute(delete(table).filter_by(run_id=run))
            session.execute(delete(RunRow).filter_by(id=run))
    return len(runs)
