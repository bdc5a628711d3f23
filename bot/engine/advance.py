"""Runs one step: read its input in one transaction, work outside any, save its result in another."""

import logging
import time
from functools import partial

from sqlalchemy import update

from agents.base import Failure
from agents.tools import LimitReached
from bot import logs
from bot.engine.budget import Draining, OverBudget
from bot.engine.core import Engine
from bot.engine.jobs import Job, Overtaken, drafting, writing
from bot.engine.ledger import Unsure
from bot.engine.results import Outcome, log_outcome, save
from bot.engine.run import WORKING, Run
from bot.engine.walk import WRITE, overtaken
from bot.services.tickets import Unconfirmed
from bot.store.tables import CallRow, StepRow

log = logging.getLogger(__name__)

STARTS = 3


def advance(engine: Engine, step_id: int) -> None:
    """Safe to call again, after a crash or once the step is over."""
    if engine.winding_down:
        return
    with engine.database.read() as session:
        run_id = session.get_one(StepRow, step_id).run_id
    with engine.change(run_id) as run:
        step = run.attempts[step_id]
        if step.state not in WORKING:
            return
        if step.started_at:
            # Calls that a crash left in flight may have been billed in full.
            run.session.execute(update(CallRow).filter_by(step_id=step_id).values(settled=True))
        step.state, step.starts, step.started_at = "running", step.starts + 1, time.time()
        job = _prepare(engine, run, step)
    agent, clock = step.agent or WRITE, time.monotonic()
    with logs.about(run=run_id, step=step_id, agent=agent):
        log.info("Step started")
        ending = _finish(engine, step, _try(job, step))
        seconds = time.monotonic() - clock
        log.info("Step ended", extra={"outcome": ending, "seconds": round(seconds, 3)})
    engine.monitor.step_ended(agent, ending, seconds)


def _finish(engine: Engine, begun: StepRow, outcome: Outcome) -> str:
    with engine.change(begun.run_id) as run:
        step = run.attempts[begun.id]
        if step.state != "running" or step.started_at != begun.started_at:
            if step.agent is None and outcome.state in ("done", "unsure"):
                log_outcome(run, step, outcome)  # What was sent stays sent.
            return "unwanted"  # It was cancelled, redone, forgotten or taken over.
        # The signal that stops the bot may have killed a test too, which is no verdict on the test.
        doubtful = engine.closing.is_set() or (engine.draining.is_set() and outcome.state == "failed")
        if doubtful or outcome.state == "queued":
            step.state, step.starts = "queued", step.starts - 1
            # A person's word to send again covers one request, and that may have gone.
            step.afresh = step.afresh and step.agent is not None
            return "handed_back"
        save(run, step, outcome)
        return outcome.state


def _try(job: Job, step: StepRow) -> Outcome:
    try:
        return job()
    except (OverBudget, LimitReached) as stop:
        return Outcome("held", str(stop))
    except Unsure as stop:
        return Outcome("unsure", str(stop))
    except Overtaken as stop:
        return Outcome("skipped", str(stop))
    except Draining:
        return Outcome("queued")
    except (Failure, Unconfirmed) as failure:
        log.info("Step could not go on: %s", failure)
        return Outcome("failed", str(failure))
    except Exception as error:
        log.exception("Step %s (%s) raised", step.id, step.name)
        return Outcome("failed", f"An internal error ({type(error).__name__}). The log has the details.")


def _prepare(engine: Engine, run: Run, step: StepRow) -> Job:
    leg, agent = run.legs[step.leg_id], run.agent(step)
    if step.starts > STARTS:
        return partial(Outcome, "failed", f"The bot stopped {STARTS} times while running this.")
    if not run.footed(leg):
        return partial(Outcome, "skipped", overtaken(run, leg))
    if leg.trigger == WRITE:
        return writing(engine, run, step)
    if agent is None:
        return partial(Outcome, "failed", f"There is no longer an agent called {step.agent}.")
    return drafting(engine, run, step, agent)
