"""Puts a step that can't go on yet back in the queue, so that it holds no worker while it waits.

It waits either for a failing service, with tries at growing intervals, or for a step of another run.
"""

import time

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import aliased

from agents.base import Unavailable
from bot.engine.core import Engine
from bot.engine.results import Outcome
from bot.engine.run import WORKING, Run, options_of
from bot.routing import QueueName
from bot.store.runs import is_dormant
from bot.store.tables import LegRow, RunRow, StepRow

SHORTEST_PAUSE, LONGEST_PAUSE = 1, 60
LONGEST_BLOCK = 300
"""Seconds for which a step waits for other steps. After that it goes on without their results."""
RECHECK = 0.25
"""Seconds between a blocked step's tries in a terminal, which has no queue to wake it."""


class Blocked(Exception):
    """The step needs the result of another. It is not a Failure, as some agents catch those."""

    def __init__(self, step_id: int) -> None:
        self.step_id = step_id


def wait_for_steps(engine: Engine, step: StepRow, *which: ColumnElement[bool]) -> None:
    """Raise `Blocked` if any such step is still working. `which` may name its leg and its run too."""
    if step.blocked_since and (step.started_at or 0) >= step.blocked_since + LONGEST_BLOCK:
        return
    query = select(StepRow).join(LegRow).join(RunRow, RunRow.id == StepRow.run_id).where(~is_dormant())
    with engine.database.read() as session:
        found = session.scalars(query.where(StepRow.state.in_(WORKING), *which).order_by(StepRow.id))
        working = [other for other in found if engine.frontend.can_decide(other.run_id)]
    for other in working:
        if other.state == "queued" and other.waiting and other.says:
            # An outage may last, so this step shows the same cause.
            raise Unavailable(other.says, retry_after=(other.retry_at or 0) - time.time())
    if working:
        raise Blocked(working[-1].id)


def block(run: Run, step: StepRow, by: int) -> None:
    """Have the step tried again when the other's try ends, or at once if that has happened meanwhile."""
    now, other = time.time(), run.session.get_one(StepRow, by)
    step.blocked_by, step.blocked_since, step.retry_at = by, step.blocked_since or now, now + RECHECK
    # An outage is not over while the other is only trying again. Cards that have opened without a late
    # check would otherwise close at each of its tries.
    if not (step.waiting and other.waiting):
        step.says = step.waiting_since = None
    if other.state not in WORKING:
        run.to_enqueue.append(step)


def unblock_others(engine: Engine, run: Run, ended: StepRow) -> set[QueueName]:
    """Enqueue the steps that wait for this one. Return the queues to wake after the commit."""
    queues = set()
    for step in run.session.scalars(select(StepRow).filter_by(state="queued", blocked_by=ended.id)).all():
        queues.add(queue := options_of(run.session, run.routing, step.run_id).queue)
        engine.queue.put(run.session, step, queue)
    return queues


def gave_up_waiting() -> ColumnElement[bool]:
    """Match the steps that went on without the results that they had waited for."""
    return StepRow.started_at >= StepRow.blocked_since + LONGEST_BLOCK


def is_due() -> ColumnElement[bool]:
    """Match the unfinished steps that should be in the queue now."""
    now, other = time.time(), aliased(StepRow)
    blocked = exists().where(other.id == StepRow.blocked_by, other.state.in_(WORKING))
    waits = (StepRow.state == "queued") & blocked & (StepRow.blocked_since > now - LONGEST_BLOCK)
    due = StepRow.state.in_(WORKING) & (func.coalesce(StepRow.retry_at, 0) <= now)
    return due & ~waits & ~is_dormant(StepRow.run_id)


def postpone(step: StepRow, fault: Outcome, patience: float) -> bool:
    """Set the time of the step's next try. Return False if that would be later than it may wait."""
    now = time.time()
    since = step.waiting_since or now
    pause = max(fault.retry_after, SHORTEST_PAUSE, min((now - since) / 4, LONGEST_PAUSE))
    if now + pause > since + patience:
        return False
    step.says, step.waiting_since, step.retry_at = fault.says, since, now + pause
    step.blocked_by = step.blocked_since = None
    return True


def given_up(fault: Outcome) -> Outcome:
    minutes = round(fault.retry_after / 60)
    return Outcome("failed", f"{fault.says} Retry {f'in {minutes} minutes' if minutes > 1 else 'later'}.")
