"""Marks an action as done, and takes that back.

Done is stored as an approved Closure, like one from a meeting, so everything that reads records knows of it.
"""

from contextlib import suppress

from agents.records import Mention, Ref
from agents.records.minutes import Action, Closure
from bot.engine.card_views import AlreadyDecided, CardViews, Outdated, SeenCard, existing_record
from bot.engine.decide import apply_verdict, decide
from bot.engine.run import Refused, Run
from bot.service import Permission, Service
from bot.store.tables import RecordRow, RunRow

DONE = "Marked as done."


def can_close(run: Run, row: RecordRow) -> bool:
    stands = row.state in ("open", "approved") and not run.graph.replacement(row.name)
    return row.kind == Action.kind and stands and not closure_of(run, row.name)


def mark_done(service: Service, meeting: RunRow, seen: Ref) -> None:
    """Close an action, for its owner or for an approver. One that is undecided stays so."""
    with service.engine.view(meeting.id) as run:
        draft = seen.id in run.records and run.records[seen.id].state == "open"
    service.require(Permission.VIEW if draft else Permission.READ, meeting.channel)
    by, approver = service.user, service.may_approve(meeting.channel)
    with service.engine.change(meeting.id) as run:
        row = existing_record(run, seen.id)
        action = run.read(row)
        if not isinstance(action, Action) or row.hash != seen.hash:
            raise Outdated(row.name)
        if not approver and not (action.owner and action.owner.user == by):
            raise Refused(f"Only its owner, or someone who may approve, can mark {row.name} as done.")
        if earlier := closure_of(run, row.name):
            if pressed_by(earlier) == by:
                return  # A double click.
            raise Refused(f"{row.name} has already been closed, by {earlier.name}.")
        if not can_close(run, row):
            raise Refused(f"{row.name} has been withdrawn or replaced, so there is nothing to close.")
        # The closure is approved, and so is read where a draft's words may not go.
        text = action.text if row.state == "approved" else ""
        mention = Mention(relation="closes", ref=seen, text=text, held=run.row.held)
        card = _card_for(run, Closure(item=row.name, outcome="done", text=DONE, mentions=(mention,)), by)
        apply_verdict(run, CardViews(run).of(card), "approved", by)


def undo(service: Service, meeting: RunRow, closure: str) -> None:
    """Open an action again, for whoever pressed Done or for an approver."""
    service.require(Permission.READ, meeting.channel)
    by, approver = service.user, service.may_approve(meeting.channel)
    with service.engine.view(meeting.id) as run:
        row = run.records.get(closure)
        # In a forgotten meeting, the first click erased it.
        if row is None or row.state == "rejected":
            return
        if not approver and pressed_by(row) != by:
            raise Refused("Only whoever pressed Done, or someone who may approve, can undo it.")
        seen = SeenCard(closure, CardViews(run).of(row).shown)
    with suppress(AlreadyDecided):
        decide(service.engine, meeting.id, seen, "rejected", by)


def closure_of(run: Run, action: str) -> RecordRow | None:
    links = (link for link in run.graph.links(action) if link.live and link.relation == "closes")
    return next((run.graph.row(link.source) for link in links if link.target == action), None)


def pressed_by(closure: RecordRow) -> str | None:
    """Return who pressed Done, or None if an agent drafted the closure."""
    return None if closure.step_id else closure.author


def _card_for(run: Run, closure: Closure, by: str) -> RecordRow:
    """Open the closure's card. Done after Undo reuses the same one, so that the thread does not fill up."""
    rows = run.records.values()
    earlier = next((card for card in rows if card.hash == closure.hash and card.author == by), None)
    run.open_gate(row := earlier or run.add_draft(closure, author=by))
    return row
