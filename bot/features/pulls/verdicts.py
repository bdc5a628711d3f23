"""Derives a pull request's verdict from its run's rows, so that a failure or a click shows in it too."""

from sqlalchemy import select

from agents.records import Record, spelled
from agents.records.findings import Finding, Review
from agents.records.pull import Pull
from agents.records.verdict import OtherCard, Outcome, Part, Point, Trace, Verdict
from agents.text import clipped
from bot.engine.run import BUSY, Check, Run
from bot.integrations.tracker import home_of
from bot.queries.named_issues import project_keys
from bot.store import records
from bot.store.tables import RecordRow, RevisionRow, StepRow

READ_ONLY_CODE = ("reviewer", "test_reviewer", "doc_checker", "drift_detector")
"""Agents that see only the repository and what the pull request names. The others may read meetings."""
CHANGED = "{} has been withdrawn or revised since this review."
OUTCOMES: dict[str, Outcome] = {"done": "checked", "idle": "nothing to check", "failed": "failed"}


def pull_of(run: Run) -> Pull | None:
    """Return the pull request that the run follows, unless it has been forgotten."""
    subject = run.read(run.subject)
    return subject if isinstance(subject, Pull) and run.row.state != "forgotten" else None


def settled(run: Run) -> bool:
    """Return whether every agent has had its turn at the present commit."""
    steps = run.steps(run.first_leg)
    return bool(steps) and not any(step.state in BUSY for step in steps)


def verdict_row(run: Run) -> RecordRow | None:
    return next((row for row in run.records.values() if row.kind == Verdict.kind), None)


def update(run: Run, pull: Pull) -> None:
    """Store the verdict once the review is settled. Until then the last one is stale, and is not written."""
    _repeat_decisions(run)
    source = run.project.repositories.get(pull.repository)
    if not (source and source.hosted_as and settled(run)):
        return
    verdict = verdict_of(run, pull)
    if not (row := verdict_row(run)):
        run.add_given(verdict, run.first_leg)
    else:
        records.overwrite(run.session, row, verdict)


def _repeat_decisions(run: Run) -> None:
    """Apply earlier decisions to the cards that have come back unchanged after a push."""
    for row in run.records.values():
        if row.state == "open":
            run.decide_as_before(row)


def previous_cards(run: Run) -> list[RecordRow]:
    """Return the last cards of the agents that have yet to finish with the present commit."""
    finished = {step.name for step in run.steps(run.first_leg) if step.state in ("done", "idle")}
    made = [(run.attempts[row.step_id], row) for row in run.records.values() if row.step_id]
    last = {step.name: step for step, _ in sorted(made, key=lambda pair: pair[0].id)}
    return [
        row
        for step, row in made
        if row.state == "retired" and step is last[step.name] and step.name not in finished
    ]


def cards_of(run: Run, step: StepRow) -> list[RecordRow]:
    rows = run.made_by(step.leg_id, step.name)
    return [row for row in rows if row.state in ("open", "approved", "rejected") and row.kind != Check.kind]


def verdict_of(run: Run, pull: Pull) -> Verdict:
    steps = run.steps(run.first_leg)
    cards = [(row, run.read(row)) for step in steps for row in cards_of(run, step)]
    reviews = (record for row, record in cards if isinstance(record, Review) and row.state != "rejected")
    judged = next((review for review in reviews if review.meets), None)
    traces = ((row, record) for row, record in cards if isinstance(record, Trace))
    row, trace = next(traces, (None, Trace()))
    changed = run.stale(row) if row else None
    # Either agent can be redone alone, and so see a later requirement than the other did.
    if changed or (judged and row and judged.against != trace.against):
        judged = None
    lapsed = trace.lapsed or bool(changed)
    if row and row.state == "rejected":
        trace = Trace()
    return Verdict(
        repository=pull.repository,
        number=pull.number,
        title=pull.title,
        commit=pull.head,
        parts=tuple(_part(run, step) for step in steps),
        ticket=trace.ticket,
        meets=judged.meets if judged else None,
        meets_because=judged.meets_because if judged else "",
        chain=trace.chain,
        words="" if changed else trace.words,
        gaps=(
            *trace.warnings,
            *([CHANGED.format(changed)] if changed else []),
        ),
        lapsed=lapsed,
        serves=trace.serves,
        told=_was_told_private_text(run, pull),
        built_on=(run.saved(run.subject).ref,),
    )


def _part(run: Run, step: StepRow) -> Part:
    rows = [(row, run.read(row)) for row in cards_of(run, step)]
    lapsed = {row: name for row, record in rows if isinstance(record, Finding) and (name := run.stale(row))}
    kept = [(row, record) for row, record in rows if row.state != "rejected" and row not in lapsed]
    reviews = [record for _, record in kept if isinstance(record, Review)]
    outcome = OUTCOMES.get(step.state, "not checked")
    if outcome == "checked" and rows and all(record.quiet for _, record in rows):
        outcome = "nothing to check"
    elif outcome == "checked" and any(row.offline for row, _ in rows):
        outcome = "code checks only"
    return Part(
        title=run.title(step),
        outcome=outcome,
        cause=clipped(step.says or "", 300),
        summary=" ".join(review.summary for review in reviews),
        left_out=(
            *(warning for review in reviews for warning in review.warnings),
            *map(CHANGED.format, dict.fromkeys(lapsed.values())),
        ),
        points=tuple(
            _point(row, record) for row, record in kept if isinstance(record, Finding) or record.blocks
        ),
        asides=tuple(
            _other_card(run, row)
            for row, record in rows
            if not (isinstance(record, Review | Finding | Trace) or record.blocks)
            if row.gate or row.state != "rejected"
        ),
        reads_records=step.agent not in READ_ONLY_CODE,
        warns_by_code=step.agent == "reviewer",
    )


def _point(row: RecordRow, record: Record) -> Point:
    where, cites = (f"{record.path}:{record.line}", record.cites) if isinstance(record, Finding) else ("", "")
    return Point(id=row.name, blocks=record.blocks, where=where, text=record.card().text, cites=cites)


def _other_card(run: Run, row: RecordRow) -> OtherCard:
    undecided = "waits for approval" if row.gate else "not reviewed"
    standing = undecided if row.state == "open" else row.state
    card = (record := run.read(row)).card()
    figures = (f"{section.title}: {spelled(fact)}" for section in card.sections for fact in section.facts)
    details = (*figures, *(f"⚠️ {warning}" for warning in record.warnings))
    return OtherCard.model_validate(
        {"id": row.name, "text": card.text, "standing": standing, "details": details}
    )


def _was_told_private_text(run: Run, pull: Pull) -> bool:
    """Return whether the agents have ever been given a person's note, or an issue that may be private.

    It stays true, as a rejected finding is shown to the agents at every later push.
    """
    if (row := verdict_row(run)) and row.body["told"]:
        return True
    past = run.session.scalars(select(RevisionRow.body).filter_by(record_id=run.subject.id))
    names = {name for body in past for name in Pull.model_validate(body).names}
    source = run.project.repositories.get(pull.repository)
    home = source.hosted_as if source else None
    private = (
        home_of(key) != home or records.was_filed(run.session, key)
        for key in project_keys(run.project, names, pull.repository)
    )
    return was_noted(run) or any(private)


def was_noted(run: Run) -> bool:
    """Return whether a person has written a note to an agent, at this commit or an earlier one."""
    return run.subject.body["noted"] or any(step.remark for step in run.attempts.values())
