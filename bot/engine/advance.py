"""Runs one step: read its input in one transaction, work outside any, save its result in another."""

import logging
import time
from collections.abc import Callable
from functools import partial

from pydantic import BaseModel
from sqlalchemy import update

from agents.base import Checker, Failure, NeedsModel, NothingToDo
from agents.memory import Making
from agents.records import Ask, Ref, Saved
from agents.tools import LimitReached
from bot import logs
from bot.engine.budget import Draining, OverBudget
from bot.engine.context import StepContext
from bot.engine.core import Engine
from bot.engine.head_start import HeadStart
from bot.engine.ledger import Errand, Ledger, Unsure
from bot.engine.notebook import StepNotebook
from bot.engine.results import Outcome, log_outcome, save
from bot.engine.run import UNDECIDED, WORKING, Run
from bot.engine.sheets import checks
from bot.engine.walk import WRITE, overtaken
from bot.services.tickets import Gone, Unconfirmed
from bot.store.tables import CallRow, IntentRow, StepRow

log = logging.getLogger(__name__)

STARTS = 3

Job = Callable[[], Outcome]


class _Overtaken(Failure):
    """What was to be written no longer stands. If it comes to stand again, so does its write."""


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
        if engine.closing.is_set() or (engine.draining.is_set() and outcome.state == "failed"):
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
    except _Overtaken as stop:
        return Outcome("skipped", str(stop))
    except Draining:
        return Outcome("failed")
    except (Failure, Unconfirmed) as failure:
        log.info("Step could not go on: %s", failure)
        return Outcome("failed", str(failure))
    except Exception as error:
        log.exception("Step %s (%s) raised", step.id, step.name)
        return Outcome("failed", f"An internal error ({type(error).__name__}). The log has the details.")


def _prepare(engine: Engine, run: Run, step: StepRow) -> Job:
    leg, agent = run.legs[step.leg_id], run.agent(step)
    subject = run.saved(run.records[leg.subject])
    derived = leg is not run.first_leg
    if step.starts > STARTS:
        return partial(Outcome, "failed", f"The bot stopped {STARTS} times while running this.")
    if not run.footed(leg):
        return partial(Outcome, "skipped", overtaken(run, leg))
    if leg.trigger == WRITE:
        written = type(subject.record) in run.routing.writes
        return _writing(engine, run, step) if written else partial(Outcome, "idle")
    if agent is None:
        return partial(Outcome, "failed", f"There is no longer an agent called {step.agent}.")

    drafts = [
        Saved(Ref(id=row.name, hash=row.checked_as), run.read(row))
        for row in run.records.values()
        if row.leg_id == leg.id and row.state in UNDECIDED and checks(agent, run.read(row))
        if not run.read(row).set_aside or run.spoken_for(row)
    ]
    checker = isinstance(agent, Checker) and not isinstance(subject.record, agent.also_reads)
    if checker and not drafts:
        return partial(Outcome, "done")
    if not agent.takes(drafts if checker else subject.record, run.project.has):
        return partial(Outcome, "idle")
    context = StepContext(engine, run, step, agent)
    offline = agent.tier is not None and engine.claude is None
    # Each rests on the one before it, so the last is enough.
    footing = [run.saved(row).ref for row in run.before(step) if run.read(row).on_reject == "stop"][-1:]
    rests_on = (*([subject.ref] if derived else subject.record.built_on), *footing)

    def early(opening: BaseModel) -> Outcome:
        records = tuple(agent.drafts(subject.record, opening, context))
        return Outcome("running", records=records, subject=subject.ref, rests_on=rests_on)

    if agent.opening and run.checkers(leg) and not run.made_by(leg.id, step.name):
        context.watch = HeadStart(engine, step, agent.opening, early)

    def job() -> Outcome:
        try:
            result = (agent.run_offline if offline else agent.run)(
                drafts if checker else subject.record, context
            )
        except NeedsModel as refusal:
            optional = agent.optional or subject.record.does_without_key
            return Outcome("skipped" if checker else "declined" if optional else "failed", str(refusal))
        except NothingToDo as why:
            return Outcome("idle", str(why) or None)
        if isinstance(result, Ask):
            return Outcome("asking", result.question)
        if strays := [record for record in result if not isinstance(record, agent.produces)]:
            raise TypeError(f"{agent.name} does not declare that it produces {type(strays[0]).__name__}")
        made = Making(agent.name, context.prompt_hash, context.model, offline)
        return Outcome("done", None, tuple(result), subject.ref, made, rests_on)

    return job


def _writing(engine: Engine, run: Run, step: StepRow) -> Job:
    effect = run.saved(run.records[run.legs[step.leg_id].subject])
    write, ledger = run.routing.writes[type(effect.record)], Ledger(engine.database)
    outside = engine.outside(run.row.channel, StepNotebook(engine, step).alive)

    def confirm() -> None:
        """The ledger may have waited since the step began."""
        with engine.view(step.run_id) as now:
            wanted = now.attempts[step.id].state == "running" and now.footed(now.legs[step.leg_id])
            if not (wanted and now.stands(effect.ref)):
                raise _Overtaken(f"{effect.ref.id} was withdrawn or revised first.")

    def send(marker: str) -> str:
        confirm()
        return write.apply(outside, effect.record, marker)

    def find(marker: str) -> str | None:
        if effect.record.standing:
            confirm()  # It is looked for by writing it again.
        return write.find(outside, effect.record, marker)

    def job() -> Outcome:
        key = IntentRow.of(effect.ref.id)
        errand = Errand(key, send, find, write.timeout, write.conclusive, step.run_id, effect.ref.hash)
        intent = ledger.create(errand, insist=step.afresh and step.starts == 1)
        if intent.receipt and intent.content != effect.ref.hash:
            confirm()
            ledger.updated(intent, None)
            try:
                intent.receipt = write.update(outside, effect.record, intent.receipt)
            except Gone:
                ledger.release(intent)
                return job()
            ledger.updated(intent, effect.ref.hash, intent.receipt)
        return Outcome("done", intent.receipt)

    return job
