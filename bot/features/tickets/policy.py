"""Passes an issue from ticket to ticket as its requirement is replaced, and back when that is undone."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete

from agents.interfaces.memory import REPLACING
from agents.records import Record
from agents.records.backlog import IssueComment
from agents.records.ticket import Ticket
from bot.engine import relations
from bot.engine.ledger import has_arrived
from bot.engine.policy import Policy, ReviewEvent
from bot.engine.run import Run
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import IntentRow, LegRow, PlaceRow, RecordRow


class TicketPolicy(Policy):
    kinds = (Ticket,)

    def before_walk(self, run: Run) -> None:
        """Open the card of each ticket whose issue needs writing anew. Nothing is sent before approval."""
        if run.row.state == "forgotten":
            return
        for row in run.records.values():
            if isinstance(ticket := run.read(row), Ticket):
                _give_back(run, row, ticket)
                if was_approved(row) and row.reviews[-1].hash == row.hash and _overwritten_leg(run, row):
                    run.require_approval(row, not (run.stale(row) or run.graph.replacement(row.name)))

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        return [run.subject.name] if isinstance(record, Ticket) and record.confidential else ()

    def warnings(self, run: Run, row: RecordRow) -> Sequence[str]:
        if not _overwritten_leg(run, row):
            return ()
        return [f"{run.places[row.name].key} may now hold other text. Updating it puts this in its place."]

    def may_revert(self, run: Run, row: RecordRow) -> bool:
        if row.hash == row.reviews[-1].hash:
            return not _overwritten_leg(run, row)
        if row.kind != Ticket.kind or row.body["mentions"]:
            return True
        # As it was approved, it may write to an issue that has gone back to an earlier ticket.
        approved = records.revision(run.session, row, row.reviews[-1].hash)
        mentions = approved.body["mentions"] if approved else ()
        return all(run.graph.may_replace(row.name, mention["ref"]["id"]) for mention in mentions)

    def on_review(self, run: Run, event: ReviewEvent) -> None:
        if event.action == "approved" and (sent := _overwritten_leg(run, event.row)):
            sent.subject_hash = ""  # The revision is the same, so its write would otherwise count as done.


class CommentPolicy(Policy):
    """Keeps a decision's comment from leaving a private channel."""

    kinds = (IssueComment,)

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        return [run.subject.name] if isinstance(record, IssueComment) else ()


def _overwritten_leg(run: Run, row: RecordRow) -> LegRow | None:
    """Return the leg that sent this revision, if that is over and the issue may now hold other text."""
    if row.kind != Ticket.kind or row.name not in run.places or row.body.get("linked"):
        return None
    for leg in run.legs.values():
        sent = (leg.subject, leg.subject_hash) == (row.name, row.hash)
        if sent and any(step.state in ("done", "skipped") for step in run.steps(leg)):
            return None if has_arrived(run.session, run.saved(row).ref) else leg
    return None


def given_back(run: Run, row: RecordRow) -> str | None:
    """Return the earlier ticket whose issue this one took over, if it no longer has a claim to it."""
    mentioned = [mention.ref.id for mention in run.read(row).mentions]
    links = (link for link in run.graph.links(row.name) if link.relation in REPLACING)
    earlier = (*mentioned, *(link.target for link in links if link.source == row.name))
    return next((name for name in earlier if not run.graph.may_replace(row.name, name)), None)


def _give_back(run: Run, row: RecordRow, ticket: Ticket) -> None:
    """Detach a ticket from the issue that it took over, if its source stands beside the one it replaced.

    The ticket then needs an issue of its own, and so a new approval.
    """
    source = run.graph.row(ticket.source)
    if not (source and was_approved(source)) or run.graph.replacement(source.name):
        return
    if not (earlier := given_back(run, row)):
        return
    theirs, ours = run.session.get(PlaceRow, earlier), run.places.get(row.name)
    if ours and ours.key in (ticket.updates, theirs and theirs.key):
        run.session.delete(run.places.pop(row.name))
        run.session.execute(delete(IntentRow).filter_by(key=IntentRow.of(row.name)))
    for link in list(run.graph.links(row.name)):
        if link.source == row.name and link.relation in REPLACING:
            relations.unlink(run, link)
    apart = ticket.model_copy(update={"updates": None, "mentions": ()})
    if records.revise(run.session, row, apart, row.author) and row.state == "approved":
        run.require_approval(row)
    run.relinked(row.name)
