"""What a person can do to a run as a whole: start it, retry a step, reply, cancel, resume and forget."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from agents.base import Checker
from agents.records import Occasion, Record
from agents.records.item import MAX_STATEMENT, Item
from agents.records.transcript import Transcript
from agents.text.credentials import masked
from bot.engine import redaction, withholding
from bot.engine.core import Engine
from bot.engine.results import retire, rewind
from bot.engine.run import BUSY, STOPPED, Check, Refused, Run
from bot.engine.walk import Slot, add_attempt, require_latest, start_route
from bot.guards import require_outside_step
from bot.routing import AnyAgent, alone
from bot.store import forget as store_forget
from bot.store import records, runs
from bot.store.calls import cost_of
from bot.store.tables import RunRow, SteerRow, StepRow, TranscriptRow


@contextmanager
def starting(
    engine: Engine, row: RunRow, subject: Record, only: AnyAgent | None = None, needs_start: bool = False
) -> Iterator[Run]:
    """Add a run, and start its subject's route or `only` that agent. The block commits with it.

    With `needs_start`, no step runs until someone who may approve has pressed Start.
    """
    require_outside_step()
    row.state = "waiting" if needs_start else "active"
    row.held = subject.held_on or dt.datetime.now(dt.UTC).date()
    row.occasion = row.occasion or isinstance(subject, Occasion)
    with engine.change(row) as run:
        saved = run.add_given(subject)
        start_route(run, alone(only) if only else run.routing.trigger_for(subject), saved)
        run.log(row.started_by, "started", saved.name)
        yield run


def start(
    engine: Engine,
    row: RunRow,
    subject: Record,
    transcript: Transcript | None = None,
    only: AnyAgent | None = None,
    needs_start: bool = False,
    check: Callable[[Session], None] = lambda _: None,
) -> int:
    """Start a run with its transcript, and return its id. `check` may raise, in the same transaction."""
    with starting(engine, row, subject, only, needs_start) as run:
        check(run.session)
        if transcript:
            run.session.add(TranscriptRow(run_id=row.id, body=transcript.model_dump_json()))
        if isinstance(only, Checker) and transcript:
            for draft in _as_drafts(only.checks[0], transcript):
                run.add_draft(draft, author=row.started_by)
    return row.id


def start_once(
    engine: Engine,
    row: RunRow,
    subject: Record,
    transcript: Transcript | None = None,
    only: AnyAgent | None = None,
    needs_start: bool = False,
    check: Callable[[Session], None] = lambda _: None,
) -> int | None:
    """Start a run, or return None if one has that origin or content, as when Slack sends an event twice."""
    try:
        return start(engine, row, subject, transcript, only, needs_start, check)
    except IntegrityError:
        return None


def start_with_draft(
    engine: Engine, row: RunRow, subject: Record, message: Transcript, draft: Record, by: str | None = None
) -> None:
    """Start a run that already has its one draft, unless a run with the same origin exists."""
    with suppress(IntegrityError), starting(engine, row, subject) as run:
        run.session.add(TranscriptRow(run_id=row.id, body=message.model_dump_json()))
        run.add_draft(draft, author=by)


def started_before(engine: Engine, row: RunRow) -> RunRow | None:
    """Return the run with the same content that another request began, after a start that did nothing."""
    with engine.database.read() as session:
        earlier = runs.with_content(session, row.channel, row.content or "")
    return earlier if earlier and earlier.origin != row.origin else None


def _as_drafts(kind: type[Record], transcript: Transcript) -> Sequence[Record]:
    """Make a draft of each line, for a checker that is run by hand on pasted text."""
    if not issubclass(kind, Item):
        raise Refused(f"That agent checks {kind.plural.lower()}, which can't be made from text.")
    return [
        kind(text=line.text[:MAX_STATEMENT], evidence=transcript.cite([line.n])) for line in transcript.lines
    ]


def retry(engine: Engine, run_id: int, step_id: int, by: str, note: str = "", insist: bool = False) -> None:
    """Make a new attempt at a step, for Retry, Redo, Continue or an answer. It sees every earlier note.

    `insist` sends an outside write although the last one may have arrived.
    """
    with engine.change(run_id) as run:
        if step_id not in run.attempts:  # A standing route drops its old attempts.
            raise Refused("That step has already been sent round again.")
        retry_step(run, run.attempts[step_id], by, note, insist)


def retry_step(run: Run, step: StepRow, by: str, note: str = "", insist: bool = False) -> None:
    """Do what `retry` does, inside a change of the run."""
    made = run.made_by(step.leg_id, step.name)
    if run.row.state != "active" and not run.in_background(run.legs[step.leg_id]):
        raise Refused(f"This run is {run.row.state}.")
    if run.dropped(step):
        raise Refused(f"{run.title(step)} is no longer one of this run's steps. Change its kind back first.")
    if run.orphaned(step) and step.state not in STOPPED:
        raise Refused(f"This version of Countersign no longer has a step called {step.agent}.")
    if step.state == "replaced" or step.state in BUSY:
        raise Refused("That step has already been sent round again.")
    if step.state == "asking" and not note.strip():
        raise Refused("That step is waiting for an answer.")
    require_latest(run, step)
    if step.state == "held":
        run.row.budget_from = cost_of(run.session, run.row.id)
    # Continue and an answer go on with the same attempt, in effect, and so reuse what it could.
    afresh = (step.afresh or step.state not in ("held", "asking")) if step.agent else insist
    question = step.says if step.state == "asking" else None
    rewind(run, step)
    retire(run, [row for row in made if run.read(row).on_reject])
    new = _next_attempt(run, step)
    new.asked_by, new.remark, new.question, new.afresh = by, masked(note).strip() or None, question, afresh
    run.log(by, "again", f"{new.name}, attempt {new.attempt}")


def waive(engine: Engine, run_id: int, step_id: int, by: str) -> None:
    """End a fix loop at its cap, with the blockers still standing."""
    with engine.change(run_id) as run:
        step = run.attempts[step_id]
        if step.state != "held" or not step.fixes:
            raise Refused("That step is no longer waiting.")
        step.state = "waived"
        run.log(by, "waived", step.name)


def reply(engine: Engine, run_id: int, origin: str, text: str, by: str) -> bool:
    """Answer the run's question with a reply from its thread, or else steer it. Return True for an answer."""
    with engine.change(run_id) as run:
        if run.session.scalar(select(SteerRow.id).filter_by(run_id=run_id, origin=origin)):
            return False
        asking = next((s for s in run.steps() if s.state == "asking" and run.row.state == "active"), None)
        if asking:
            retry_step(run, asking, by, text)
        elif run.row.state != "forgotten":
            run.session.add(SteerRow(run_id=run_id, origin=origin, by=by, text=masked(text)))
            run.log(by, "steered", run.subject.name)
    return asking is not None


def cancel(engine: Engine, run_id: int, by: str) -> None:
    with engine.change(run_id) as run:
        busy = [step for step in run.steps() if step.state in BUSY]
        busy = [step for step in busy if not run.in_background(run.legs[step.leg_id])]
        if run.row.state != "active" or not (busy or (run.options.one_leg_at_a_time and run.unfinished)):
            raise Refused("Nothing is running here any more.")
        run.row.state, run.row.stopped_by = "cancelled", by
        for step in busy:
            step.state = "paused"
        run.log(by, "cancelled", run.subject.name)


def resume(engine: Engine, run_id: int, by: str, shown: str | None = None) -> None:
    """Go on after Cancel, or let an outsider's upload start. `shown` is the hash of the subject they saw."""
    with engine.change(run_id) as run:
        if run.row.state not in ("waiting", "cancelled"):
            raise Refused(f"This run is already {run.row.state}.")
        if shown and shown != run.subject.hash:
            raise Refused(f"{run.subject.name} has changed since that was drawn. Look at it again first.")
        if run.options.one_leg_at_a_time and not (run.manual or run.row.content):
            raise Refused("This task has been started again since, in another thread.")
        run.row.state, run.row.stopped_by = "active", None
        for step in run.steps():
            if step.state == "paused":
                _next_attempt(run, step).afresh = step.afresh and step.agent is not None
        run.log(by, "resumed", run.subject.name)


def forget(engine: Engine, run_id: int, by: str) -> int:
    """Erase a run's transcript and drafts, and return how many approved records stay."""
    with engine.change(run_id) as run:
        if run.row.state == "forgotten":
            raise Refused(f"{run.subject.name} has already been forgotten.")
        records.revise(run.session, run.subject, run.read(run.subject).forgotten(), by)
        run.row.state, run.row.stopped_by = "forgotten", by
        kept = erase(run)
        run.log(by, "forgot", run.subject.name)
        policies = run.policies
    for policy in policies:
        policy.after_forget(engine, run_id)
    engine.database.scrub()
    return kept


def erase(run: Run) -> int:
    """Erase all but the approved records of a forgotten run, and return how many those are."""
    derived = {Check.kind, *(name for name, kind in run.routing.kinds.items() if kind.auto_updated)}
    before = set(run.records)
    # Their earlier wordings go too, and a digest may have given one.
    reworded = [row.name for row in run.records.values() if len({one.hash for one in row.reviews}) > 1]
    reworded += withholding.erase(run)
    kept = store_forget.erase(run.session, run.row, run.subject, derived)
    run.load_records()
    redaction.erase(run, {run.subject.name, *reworded, *before.difference(run.records)})
    return kept


def _next_attempt(run: Run, step: StepRow) -> StepRow:
    step.state = "replaced"
    slot = Slot(step.name, run.agent(step), step.task, tuple(step.fixes))
    new = add_attempt(run, run.legs[step.leg_id], step.position, slot)
    new.agent = step.agent  # Even if the agent is gone, as a step with none is a write.
    return new
