"""Deletes what would otherwise grow for ever, but never what a person decided or what was sent."""

import logging
import time
from collections.abc import Callable, Iterable

from sqlalchemy import delete, exists, select

from agents.interfaces.activity import DAY
from bot.engine.core import Engine
from bot.engine.run import UNFINISHED, WORKING
from bot.integrations.git.repository import drop_unused
from bot.store import cursors
from bot.store.coordinator import Coordinator
from bot.store.tables import (
    ARRIVED,
    AuditRow,
    CheckpointRow,
    InboxRow,
    RecordRow,
    ReplyRow,
    RunRow,
    StepRow,
)

log = logging.getLogger(__name__)

KEPT = 30 * DAY
"""Slack redelivers for a day at most, and no scheduled job is made up for after a week."""
BATCH = 500


def clean_up(
    engine: Engine, coordinator: Coordinator, cleaners: Iterable[Callable[[Engine, float], None]]
) -> None:
    before = time.time() - KEPT
    with coordinator.trying("clean up") as mine:
        if mine:
            log_removed("inbox keys", _delete_inbox_keys(engine, before))
            log_removed("notebooks and saved replies", _delete_checkpoints(engine, before))
            for clean in cleaners:
                clean(engine, before)
    log_removed("cached folders", drop_unused(engine.settings.home))


def log_removed(what: str, count: int) -> None:
    if count:
        log.info("Removed old %s: %s", what, count)


def _delete_inbox_keys(engine: Engine, before: float) -> int:
    """Delete the keys of handled events, except of messages that catching up will read again.

    A meeting's key stays too: its signed body can be sent again at any time, also after it is forgotten.
    """
    unread = (cursors.unread_from(one) - DAY for one in cursors.by_channel(engine.database).values())
    before = min([before, *unread])
    old = select(InboxRow.key).where(InboxRow.due.is_(None), InboxRow.at < before).limit(BATCH)
    old = old.where(~InboxRow.key.startswith(ARRIVED))
    removed = 0
    while not engine.winding_down:
        with engine.database.write() as session:
            batch = session.connection().execute(delete(InboxRow).where(InboxRow.key.in_(old))).rowcount
        removed += batch
        if batch < BATCH:
            break
    return removed


def _delete_checkpoints(engine: Engine, before: float) -> int:
    """Delete the checkpoints and saved replies of runs that nobody can still Retry or Continue.

    They only save asking a model again.
    """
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
