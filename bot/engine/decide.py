"""Approve, Reject and Reopen. One `decide` serves every card, and a click counts only for what it showed."""

from collections.abc import Sequence

from bot.engine import edits, relations
from bot.engine.card_views import (
    CardView,
    CardViews,
    Outdated,
    SeenCard,
    as_seen,
    own_rejection,
    policy_warnings,
)
from bot.engine.control import erase, retry_step
from bot.engine.core import Engine
from bot.engine.results import rewind
from bot.engine.run import BUSY, UNFINISHED, Refused, Run
from bot.engine.walk import leg_of, require_idle, require_latest, rerun_leg, start_route
from bot.routing import Approved, Asked, name_of
from bot.store.tables import RecordRow, RecordState, ReviewRow, Verdict

STATES_BEFORE: dict[Verdict, tuple[RecordState, ...]] = {
    "approved": ("open",),
    "rejected": ("open", "approved"),
    "reopened": ("rejected",),
}


def decide(
    engine: Engine, run_id: int, seen: SeenCard, verdict: Verdict, by: str, as_new: bool = False
) -> None:
    """Apply a verdict. `as_new` overrules a finding that the record repeats or replaces another."""
    with engine.change(run_id) as run:
        apply_verdict(run, as_seen(run, CardViews(run), seen), verdict, by, as_new)
        if forgotten := run.row.state == "forgotten":
            # Only its approval had kept it.
            erase(run)
    if forgotten:
        engine.database.scrub()


def approve_the_rest(engine: Engine, run_id: int, cards: Sequence[SeenCard], by: str) -> list[Refused]:
    """Approve those of the cards that are as drawn and have no warning. Return why any were not."""
    passed_over: list[Refused] = []
    with engine.change(run_id) as run:
        card_views = CardViews(run)
        for seen in cards:
            try:
                card_view = as_seen(run, card_views, seen)
                if card_view.needs_own_click:
                    raise Refused(f"{seen.name} has a warning, so it needs a click of its own.")
                apply_verdict(run, card_view, "approved", by)
            except Refused as refusal:
                passed_over.append(refusal)
    return passed_over


def explain(engine: Engine, run_id: int, seen: SeenCard, reason: str, by: str) -> None:
    """Add the reason for a rejection. Reject acts at once, so its reason comes afterwards."""
    with engine.change(run_id) as run:
        card_view = as_seen(run, CardViews(run), seen)
        rejection = own_rejection(card_view, by)
        rejection.reason = reason.strip() or None
        run.notify("explained", card_view.row, by)
        run.log(by, "explained", seen.name)


def apply_verdict(run: Run, card_view: CardView, verdict: Verdict, by: str, as_new: bool = False) -> None:
    """Check and apply a verdict on one card, inside a change of its run."""
    row = card_view.row
    if row.state not in STATES_BEFORE[verdict]:
        raise Refused(f"{row.name} is {row.state}, so it can't be {verdict} now.")
    if verdict == "rejected" and edits.is_pending(run, row):
        run.log(by, "dropped", f"{row.name} at {row.hash}")
        run.notify("dropped", row, by)
        edits.drop(run, row)
        return
    if verdict == "approved" and (source := run.stale(row)):
        raise Refused(f"{row.name} was built on {source}, which has since been withdrawn or revised.")
    if verdict == "approved" and row.gate and card_view.record.key and _being_redone(run, row):
        raise Refused(f"{row.name} is being redone, so wait for its next revision.")
    for policy in run.policies_for(row) if verdict == "approved" else ():
        policy.check_approval(run, row)
    # "Approve the rest" commits after a refusal, so each refusal of an approval must come before any change.
    if verdict == "approved" and run.routing.route(name_of(Approved(type(card_view.record)))):
        require_idle(run, row)
    _record_review(run, card_view, verdict, by)
    row.state = "open" if verdict == "reopened" else "approved" if verdict == "approved" else "rejected"
    if verdict == "approved":
        relations.approve(run, row, () if as_new else card_view.relations)
        start_approved_routes(run, row)
    elif verdict == "rejected":
        relations.withdraw(run, row)
    elif card_view.record.auto_updated and row.leg_id:
        rerun_leg(run, run.legs[row.leg_id], f"reopened {len(row.reviews)}")
    if verdict == "reopened" and card_view.record.blocks and row.step_id:
        require_latest(run, run.attempts[row.step_id])
        rewind(run, run.attempts[row.step_id])
    if verdict == "rejected" and run.row.state != "forgotten":
        _undo_consequences(run, row, by)


def start_approved_routes(run: Run, row: RecordRow) -> None:
    """Start what follows an approval, and repeat whatever a button had asked of an earlier revision."""
    record = run.read(row)
    asked = [name for name in map(name_of, run.routing.buttons(record)) if leg_of(run, name, row)]
    for trigger in (name_of(Approved(type(record))), *asked):
        if run.routing.route(trigger) and not run.manual:
            start_route(run, trigger, row)


def press_button(engine: Engine, run_id: int, seen: SeenCard, button: str, by: str) -> None:
    """Start the route of one of an approved record's own buttons, such as Make ticket."""
    with engine.change(run_id) as run:
        card_view = as_seen(run, CardViews(run), seen)
        trigger = Asked(type(card_view.record), button)
        if trigger not in run.routing.routes:
            raise Refused(f"{button} is no longer offered.")
        if run.row.state != "active":
            raise Refused(f"This run is {run.row.state}.")
        if not run.stands(run.saved(card_view.row).ref):
            raise Outdated(seen.name)
        leg = start_route(run, name_of(trigger), card_view.row)
        for step in run.steps(leg):
            if step.state in ("idle", "declined"):
                retry_step(run, step, by)
        run.log(by, "asked", f"{trigger.button} on {seen.name}")


def _being_redone(run: Run, row: RecordRow) -> bool:
    made_in = run.attempts.get(row.step_id or 0)
    if made_in and run.follows(run.legs[made_in.leg_id]):
        return False  # Such a step runs again at every change, and replaces only what is stale.
    return bool(made_in and run.attempts_at(made_in.leg_id, made_in.name)[-1].state in (*BUSY, "asking"))


def _undo_consequences(run: Run, row: RecordRow, by: str) -> None:
    """Stop or undo whatever a record that has just been rejected had led to."""
    step, how = run.attempts.get(row.step_id or 0), run.read(row).on_reject
    if step and step.state == "done" and how == "repeat":
        retry_step(run, step, by)
    elif step and how == "drop fix" and run.read(row).blocks:
        require_latest(run, step)
        rewind(run, step)
    elif step and how == "stop":
        for later in run.steps(run.legs[step.leg_id]):
            if later.position > step.position and later.state in UNFINISHED:
                later.state = "replaced"


def _record_review(run: Run, card_view: CardView, verdict: Verdict, by: str) -> None:
    row = card_view.row
    # What a relation warned of is from now on a link, or nothing, and an overwritten issue is written anew.
    answered = {*(relation.warning for relation in card_view.relations), *policy_warnings(run, row)}
    warnings = [one for one in card_view.warnings if one not in answered]
    review = ReviewRow(hash=row.hash, shown=card_view.shown, notes=list(card_view.notes), warnings=warnings)
    review.verdict, review.by, review.withheld = verdict, by, list(card_view.withheld)
    row.reviews.append(review)
    run.notify(verdict, row, by)
    run.log(by, verdict, f"{row.name} at {row.hash}")
