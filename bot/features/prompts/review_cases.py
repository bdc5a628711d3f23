"""Stores each review of a draft as a case, credited to the step and the prompt that drafted it."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from agents.records import Record
from agents.records.findings import Finding
from agents.records.meeting import Meeting
from bot.engine.card_views import CardViews
from bot.engine.policy import Policy, ReviewEvent
from bot.engine.run import Run, kind_of
from bot.store import records
from bot.store.tables import CaseRow, RecordRow, StepRow

MISSES = ("added", "restored")
"""The outcomes which mean that an agent left something out."""


class ReviewCases(Policy):
    kinds = (Record,)

    def on_review(self, run: Run, event: ReviewEvent) -> None:
        match event.action:
            case "dropped":
                _dropped(run, event.row, event.by)
            case "explained":
                _explained(run, event.row)
            case "added":
                _added(run, event.row, event.by)
            case "restored":
                _restored(run, event.row, event.by)
            case action:
                _reviewed(run, event.row, action, event.by, event.body_before)

    def on_redate(self, run: Run) -> None:
        """Move the cases' dates too, so that a deadline which moved does not count as a correction."""
        for case in run.session.scalars(select(CaseRow).filter_by(run_id=run.row.id)):
            kind = kind_of(run.routing, run.records[case.record])
            case.drafted, case.kept = (
                body and kind.model_validate(body).dated(run.row.held).model_dump(mode="json")
                for body in (case.drafted, case.kept)
            )


def _dropped(run: Run, row: RecordRow, by: str) -> None:
    """Remove the cases of an edit that is dropped, as it says nothing of the agent's draft."""
    if not (row.author or row.assigned_by) and row.hash != row.reviews[-1].hash:
        _reviewed(run, row, "rejected", by, row.body)  # It was the agent's own redraft.
        return
    history, kind = _history(run, row), kind_of(run.routing, row)
    approved = records.revision(run.session, row, row.reviews[-1].hash)
    stood = approved and kind.model_validate(approved.body).dated(run.row.held)
    for place, case in reversed(list(enumerate(history))):
        if case.kept and kind.model_validate(case.kept).dated(run.row.held) == stood:
            case.stands = True
            for later in history[place + 1 :]:
                run.session.delete(later)
            return


def _explained(run: Run, row: RecordRow) -> None:
    """Copy the reason that a person gave to the case of their rejection."""
    rejections = (case for case in reversed(_history(run, row)) if case.outcome == "rejected")
    if (case := next(rejections, None)) and not case.erased:
        case.reason = row.reviews[-1].reason


def _added(run: Run, row: RecordRow, by: str) -> None:
    """Count an added record against the agent that should have found it, if that one has run."""
    for step in run.steps(run.first_leg):
        if step.state == "done" and (agent := run.agent(step)) and type(run.read(row)) in agent.produces:
            offline = agent.tier is not None and step.prompt is None
            _store(run, row, step, CaseRow(outcome="added", kept=row.body, offline=offline, by=by))
            return


def _restored(run: Run, row: RecordRow, by: str) -> None:
    """Count a restored record against the agent that set it aside."""
    notes = CardViews(run).undecided(row).notes
    checks = (note for note in run.records.values() if note.id in notes and notes[note.id].set_aside)
    source = row if run.read(row).set_aside else next(checks, row)
    if source.step_id:
        case = CaseRow(outcome="restored", drafted=row.body, kept=row.body, offline=source.offline, by=by)
        _store(run, row, run.attempts[source.step_id], case)


def _reviewed(run: Run, row: RecordRow, action: str, by: str, before: dict[str, Any]) -> None:
    """Add the case for a verdict or an edit, in place of earlier cases on the same draft."""
    history = _history(run, row)
    last = _last(history, row)
    if not (step := run.attempts.get(row.step_id or (last and last.step_id) or 0)):
        return  # No agent had a hand in it, as when someone presses Done.
    own = [case for case in history if case.step_id == step.id]
    done = [case.outcome for case in own]
    case = CaseRow(outcome=action, offline=last.offline if last else row.offline, by=by)
    if action in ("approved", "edited"):
        case.outcome, case.kept = (
            next((past for past in (*MISSES, "edited") if past in done), action),
            row.body,
        )
    if last and row.author and ("edited" in done or set(MISSES) & set(done)):
        case.drafted, case.erased = last.drafted, last.erased
    else:
        case.drafted = before
    opened = row.waits_since or step.finished_at
    case.seconds = last.seconds if last else opened and max(time.time() - opened, 0)
    # To reject one's own addition says nothing of the agent.
    case.stands = action != "reopened" and not (action == "rejected" and "added" in done)
    for earlier in history:
        if earlier in own or _is_same_draft(run, row, step, earlier):
            earlier.stands = False
        elif earlier.outcome == "restored":
            earlier.stands = action != "rejected"  # If so, the check was right after all.
    _store(run, row, step, case)


def _is_same_draft(run: Run, row: RecordRow, step: StepRow, case: CaseRow) -> bool:
    """Return whether the case was of this same draft, which a later step has made again, as after a push."""
    if not case.drafted or case.outcome in MISSES or (case.agent, case.prompt) != (step.agent, step.prompt):
        return False
    then, now = kind_of(run.routing, row).model_validate(case.drafted), run.read(row)
    # A finding keeps its key for as long as it holds, while its line and its commit move.
    return then == now or isinstance(now, Finding)


def _history(run: Run, row: RecordRow) -> Sequence[CaseRow]:
    return run.session.scalars(select(CaseRow).filter_by(record=row.name).order_by(CaseRow.id)).all()


def _last(history: Sequence[CaseRow], row: RecordRow) -> CaseRow | None:
    """Return the last case on the record's present draft. What a person added has no step of its own."""
    return next((case for case in reversed(history) if row.step_id in (None, case.step_id)), None)


def _store(run: Run, row: RecordRow, step: StepRow, case: CaseRow) -> None:
    case.run_id, case.channel, case.record, case.kind = run.row.id, run.row.channel, row.name, row.kind
    case.step_id, case.agent, case.prompt = step.id, step.agent or "", step.prompt
    if isinstance(run.read(run.subject), Meeting) and not run.manual:
        case.meeting = run.subject.name
    if case.erased or run.row.state == "forgotten":
        case.drafted, case.kept, case.erased = None, None, True
    run.session.add(case)
