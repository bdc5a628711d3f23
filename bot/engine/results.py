"""Stores what a step returned. Ids stay the same across attempts, and people's work is left untouched."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from agents.interfaces.memory import Provenance
from agents.records import Note, Record, Ref
from bot.engine import edits, redaction
from bot.engine.run import UNDECIDED, Check, Run
from bot.integrations.project import key_in_link
from bot.store import records
from bot.store.tables import RecordRow, RevisionRow, StepRow, StepState


@dataclass(frozen=True)
class Outcome:
    """How one try of a step ended."""

    state: StepState
    says: str | None = None
    records: tuple[Record, ...] = ()
    subject: Ref | None = None
    """The revision that the agent was given."""
    provenance: Provenance = field(default_factory=Provenance)
    rests_on: tuple[Ref, ...] = ()
    blocked_by: int | None = None
    """The step of another run that has to end first. The state is then "queued"."""
    retry_after: float = 0
    """Seconds that a failing service has asked for. The state is then "queued", and `says` is the cause."""


def save_early(run: Run, step: StepRow, outcome: Outcome) -> None:
    """Store drafts while their step still runs, so that facts are shown before the model adds to them."""
    if run.still_runs(step):
        drafts = [
            redaction.without_erased(run, _with_sources(run, step, outcome, one)) for one in outcome.records
        ]
        _replace_drafts(run, step, drafts, offline=False)


def save(run: Run, step: StepRow, outcome: Outcome) -> None:
    """End the step, and store its notes and drafts, or the receipt of its write."""
    step.state, step.says, step.finished_at = outcome.state, outcome.says, time.time()
    step.prompt, step.model = outcome.provenance.prompt, outcome.provenance.model
    offline = outcome.provenance.offline
    log_outcome(run, step, outcome)
    if outcome.state != "done":
        return
    if step.agent is None and (receipt := outcome.says):
        name, key = run.legs[step.leg_id].subject, key_in_link(receipt)
        records.place(run.session, name, key or receipt, receipt if key else None)
        run.relinked(name)
    notes = [record for record in outcome.records if isinstance(record, Note)]
    drafts = [_with_sources(run, step, outcome, r) for r in outcome.records if not isinstance(r, Note)]
    drafts = [redaction.without_erased(run, draft) for draft in drafts]
    if notes:
        made = {"leg_id": step.leg_id, "step_id": step.id, "offline": offline}
        run.add_all([(note, RecordRow(state="given", **made)) for note in notes])
        findings = tuple(sorted(Counter(note.finding for note in notes).items()))
        drafts.append(Check(findings=findings, attempt=step.attempt))
    for draft in drafts:
        if draft.auto_updated:
            _overwrite_auto_updated(run, step, draft, offline)
    if not any(draft.auto_updated for draft in drafts):
        _replace_drafts(run, step, drafts, offline)


def log_outcome(run: Run, step: StepRow, outcome: Outcome) -> None:
    """Log the try. Only a receipt's key is logged, as a branch's name is made of its task's words."""
    key = key_in_link(outcome.says or "") if step.agent is None and outcome.state == "done" else None
    run.log_step(step, outcome.state, key)


def retire(run: Run, rows: Sequence[RecordRow]) -> None:
    """Remove these drafts from the run, except those that a person has touched."""
    for row in rows:
        if run.read(row).on_reject or (row.state in UNDECIDED and not run.touched_by_person(row)):
            if edits.is_pending(run, row):
                edits.drop(run, row)
            elif not edits.is_open_again(run, row):
                row.state = "retired"


def rewind(run: Run, step: StepRow) -> None:
    """Take back every later step of the step's leg. The route then starts them anew."""
    leg = run.legs[step.leg_id]
    leg.finished = False
    for later in run.steps(leg):
        if later.position > step.position:
            later.state = "replaced"
            retire(run, run.made_by(later.leg_id, later.name))


def _with_sources(run: Run, step: StepRow, outcome: Outcome, record: Record) -> Record:
    """Return the draft with what it was built on, or with the run's date if that has changed meanwhile."""
    if record.prerequisite:
        return record
    if sources := tuple(dict.fromkeys((*outcome.rests_on, *record.built_on))):
        return record.model_copy(update={"built_on": sources})
    subject = run.saved(run.subject)
    if (day := subject.record.held_on) and subject.ref != outcome.subject:
        # Someone picked the date while the agent was at work.
        return record.dated(day)
    return record


def _overwrite_auto_updated(run: Run, step: StepRow, draft: Record, offline: bool) -> None:
    """Store a standing record in place. It can be worked out again, so no earlier revision is kept."""
    row = next((row for row in run.made_by(step.leg_id, step.name) if row.kind == draft.kind), None)
    row = row or run.add(draft, RecordRow(leg_id=step.leg_id, state="checking", offline=offline))
    row.step_id, row.offline = step.id, offline
    if row.state != "rejected" and row.hash != draft.hash:
        records.overwrite(run.session, row, draft)
        row.state = "checking"


def _replace_drafts(run: Run, step: StepRow, drafts: Sequence[Record], offline: bool) -> None:
    """Store a step's drafts in place of its earlier ones, under the same ids where they are the same."""
    earlier = {row.id: row for row in run.made_by(step.leg_id, step.name) if row.state != "given"}
    revisions = select(RevisionRow).where(RevisionRow.record_id.in_(earlier))
    history = run.session.scalars(revisions.order_by(RevisionRow.id)) if earlier else ()
    known = {
        (earlier[past.record_id].kind, past.body["key"] or past.hash): earlier[past.record_id]
        for past in history
    }
    # A record whose owner has been matched since has kept its hash, which a new draft of it won't have.
    known |= {(row.kind, run.read(row).hash): row for row in earlier.values() if row.body.get("owner")}
    kept_by_people = {
        (row.kind, run.read(row).card().text)
        for row in run.records.values()
        if row.id in earlier or (row.leg_id == step.leg_id and row.step_id is None)
        if row.kind != Check.kind and run.touched_by_person(row)
    }
    retire(run, list(earlier.values()))
    new = []
    for identity, draft in {(draft.kind, draft.key or draft.hash): draft for draft in drafts}.items():
        row = known.get(identity)
        if row and row.state == "rejected" and draft.key and draft.hash != row.hash:
            # There is only one of these, such as the minutes, and rejecting it is why the step was redone.
            row.restored = False
        elif (row and run.touched_by_person(row)) or (draft.kind, draft.card().text) in kept_by_people:
            continue
        if row:
            records.revise(run.session, row, draft, author=None)
        else:
            new.append((draft, row := RecordRow(leg_id=step.leg_id)))
        row.state, row.step_id, row.offline, row.author = "checking", step.id, offline, None
    run.add_all(new)
