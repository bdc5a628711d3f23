"""Runs one step: read its input in one transaction, work outside any, save its result in another."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy.exc import OperationalError

from agents.base import Failure, Unavailable
from agents.tools import LimitReached
from bot import logs
from bot.engine import waiting
from bot.engine.budget import Draining, OverBudget
from bot.engine.core import Engine
from bot.engine.jobs import Job, Superseded, agent_job, write_job
from bot.engine.ledger import Unsure
from bot.engine.results import Outcome, log_outcome, save
from bot.engine.run import WORKING, Run
from bot.engine.walk import WRITE, outdated_reason
from bot.guards import running_step
from bot.integrations.errors import Unconfirmed
from bot.store import disk
from bot.store.calls import settle_abandoned
from bot.store.tables import CallRow, StepRow

log = logging.getLogger(__name__)

STARTS = 3
GOING_AGAIN = 15
"""Seconds after which a try that has not failed is no longer shown as waiting."""


def advance(engine: Engine, step_id: int) -> None:
    """Run a step once. It is safe to call again, after a crash or once the step is over."""
    if engine.winding_down:
        return
    if not (step := _begin(engine, step_id)):
        return
    with engine.view(step.run_id) as run:
        if not run.still_runs(step):
            return
        job = _prepare(engine, run, run.attempts[step_id])
    agent, clock = step.agent or WRITE, time.monotonic()
    with logs.about(run=step.run_id, step=step_id, agent=agent):
        log.info("Step started")
        with _dropping_old_cause(engine, step):
            outcome = _try(job, step)
        if (step.agent or outcome.state != "done") and disk.is_full(engine.settings.home):
            # Git or a test may have failed for that alone. The model's replies are kept for the next try.
            outcome = Outcome("queued", disk.FULL)
        ending = disk.until_stored(partial(_finish, engine, step, outcome), engine.closing)
        seconds = time.monotonic() - clock
        log.info("Step ended", extra={"outcome": ending, "seconds": round(seconds, 3)})
    engine.monitor.step_ended(agent, ending, seconds)


def _begin(engine: Engine, step_id: int) -> StepRow | None:
    """Mark the step as running, unless it is over. Nothing follows from that, so its run is left alone."""
    with engine.database.write() as session:
        step = session.get_one(StepRow, step_id)
        if step.state not in WORKING:
            return None
        if step.started_at:
            settle_abandoned(session, CallRow.step_id == step_id)
        step.state, step.starts, step.started_at = "running", step.starts + 1, time.time()
    return step


def _finish(engine: Engine, begun: StepRow, outcome: Outcome) -> str:
    """Store how a try ended, and return that in a word, for the log and the metrics."""
    with engine.change(begun.run_id) as run:
        ending = _store(engine, run, begun, outcome)
        # Only first legs are waited for. A step that is blocked itself has no news for those behind it, and
        # a try of theirs would use up the one workflow with which its real end can enqueue them.
        has_news = begun.leg_id == run.first_leg.id and ending != "blocked"
        queues = waiting.unblock_others(engine, run, begun) if has_news else ()
    for queue in queues:
        engine.queue.wake(queue)
    return ending


def _store(engine: Engine, run: Run, begun: StepRow, outcome: Outcome) -> str:
    step = run.attempts[begun.id]
    if not run.still_runs(begun):
        if step.agent is None and outcome.state in ("done", "unsure"):
            log_outcome(run, step, outcome)  # What was sent stays sent.
        return "unwanted"  # It was cancelled, redone, forgotten or taken over.
    # The signal that stops the bot may have killed a test too, which is no verdict on the test.
    doubtful = engine.closing.is_set() or (engine.draining.is_set() and outcome.state == "failed")
    if doubtful or outcome == Outcome("queued"):
        _requeue(step)
        return "handed_back"
    if outcome.blocked_by:
        _requeue(step)
        waiting.block(run, step, outcome.blocked_by)
        return "blocked"
    if outcome.state == "queued":
        if waiting.postpone(step, outcome, engine.patience):
            _requeue(step)
            return "waiting"
        outcome = waiting.given_up(outcome)
    save(run, step, outcome)
    return outcome.state


def _requeue(step: StepRow) -> None:
    step.state, step.starts = "queued", step.starts - 1
    # A person's word to send again covers one request, and that may have gone.
    step.afresh = step.afresh and step.agent is not None


@contextmanager
def _dropping_old_cause(engine: Engine, begun: StepRow) -> Iterator[None]:
    """Stop showing why a step waited, once its new try has got going. A tool loop can take half an hour."""

    def drop() -> None:
        with suppress(OperationalError), engine.change(begun.run_id) as run:
            if run.still_runs(begun):
                run.attempts[begun.id].says = None

    timer = threading.Timer(GOING_AGAIN, drop)
    if begun.waiting:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _try(job: Job, step: StepRow) -> Outcome:
    try:
        with running_step():
            return job()
    except (OverBudget, LimitReached) as stop:
        return Outcome("held", str(stop))
    except Unsure as stop:
        return Outcome("unsure", str(stop))
    except Superseded as stop:
        return Outcome("skipped", str(stop))
    except waiting.Blocked as other:
        return Outcome("queued", blocked_by=other.step_id)
    except Draining:
        return Outcome("queued")
    except Unavailable as fault:
        log.info("Step met a passing fault: %s", fault)
        return Outcome("queued", str(fault), retry_after=fault.retry_after)
    except Unconfirmed as fault:  # Outside the ledger's `send`, a request is safe to repeat.
        return Outcome("queued", str(fault))
    except Failure as failure:
        log.info("Step could not go on: %s", failure)
        return Outcome("failed", str(failure))
    except Exception as error:
        if cause := disk.fault_in(error):
            return Outcome("queued", cause)
        log.exception("Step %s (%s) raised", step.id, step.name)
        return Outcome("failed", f"An internal error ({type(error).__name__}). The log has the details.")


def _prepare(engine: Engine, run: Run, step: StepRow) -> Job:
    leg, agent = run.legs[step.leg_id], run.agent(step)
    if step.starts > STARTS:
        return partial(Outcome, "failed", f"The bot stopped {STARTS} times while running this.")
    if not run.source_is_current(leg):
        return partial(Outcome, "skipped", outdated_reason(run, leg))
    if leg.trigger == WRITE:
        return write_job(engine, run, step)
    if agent is None:
        return partial(Outcome, "failed", f"There is no longer an agent called {step.agent}.")
    return agent_job(engine, run, step, agent)
