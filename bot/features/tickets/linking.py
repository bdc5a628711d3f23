"""Link, Comment with the quote and File anyway: approving a ticket for an existing issue or a new one."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import delete

from agents.records.backlog import BacklogMatch, KnownIssue
from agents.records.ticket import Linked, Ticket
from bot.engine import privacy
from bot.engine.card_views import CardView, CardViews, SeenCard, as_seen
from bot.engine.decide import apply_verdict
from bot.engine.policy import Policy, ReviewEvent
from bot.engine.run import Refused, Run
from bot.engine.walk import WRITE, leg_of
from bot.service import Permission, Service
from bot.store import records
from bot.store.tables import IntentRow, RecordRow, RunRow

GUESTS = "This channel has guests, so it is shown none of the tracker's issues, and can't link to one."


class Answer(StrEnum):
    LINK = auto()
    COMMENT = auto()
    FILE = auto()


def offered_issue(run: Run, card_view: CardView) -> Linked | KnownIssue | None:
    """Return the existing issue that an open card can be approved for."""
    ticket, row = card_view.record, card_view.row
    if not (isinstance(ticket, Ticket) and ticket.home) or row.state != "open" or run.manual:
        return None
    if ticket.linked or row.name in run.places:
        return ticket.linked
    return next((one.issue for one in card_view.notes.values() if isinstance(one, BacklogMatch)), None)


def answer(service: Service, run_row: RunRow, seen: SeenCard, choice: Answer) -> None:
    """Approve a ticket as it was seen, for the issue that its card offers or else for a new one."""
    service.require(Permission.APPROVE, run_row.channel)
    engine = service.engine
    if choice != Answer.FILE and engine.frontend.has_guests(run_row.channel):
        raise Refused(GUESTS)
    privacy.before_deciding(engine, run_row.id)
    with engine.change(run_row.id) as run:
        card_view = as_seen(run, CardViews(run), seen)
        row, ticket = card_view.row, card_view.record
        if not (isinstance(ticket, Ticket) and (issue := offered_issue(run, card_view))):
            raise Refused(f"{row.name} has no existing issue to choose.")
        linked = Linked(key=issue.key, url=issue.url, comment=choice == Answer.COMMENT)
        records.revise(
            run.session, row, ticket.linked_to(None if choice == Answer.FILE else linked), service.user
        )
        apply_verdict(run, CardViews(run).of(row), "approved", service.user)
        row.reviews[-1].shown = seen.shown  # A second click on that card is then told who came first.


class LinkPolicy(Policy):
    """Keeps a ticket from counting as linked, or from rewriting the issue, once its link is undone."""

    kinds = (Ticket,)

    def before_walk(self, run: Run) -> None:
        for row in run.records.values():
            if row.state == "rejected" and _linked_key(row.body) and row.name in run.places:
                _unplace(run, row)

    def warnings(self, run: Run, row: RecordRow) -> Sequence[str]:
        key = _linked_key(row.body)
        return [f"It was linked to {key}, whose title and description are never changed."] if key else []

    def on_review(self, run: Run, event: ReviewEvent) -> None:
        row = event.row
        approvals = [one for one in row.reviews if one.verdict == "approved"]
        if event.action != "approved" or len(approvals) < 2:
            return
        before = records.revision(run.session, row, approvals[-2].hash)
        if before and _linked_key(before.body) not in (None, _linked_key(row.body)):
            # With the receipt for that issue, filing would take it for the ticket's own.
            run.session.execute(delete(IntentRow).filter_by(key=IntentRow.of(row.name)))
            _unplace(run, row)


def _linked_key(body: dict[str, Any]) -> str | None:
    return (body.get("linked") or {}).get("key")


def _unplace(run: Run, row: RecordRow) -> None:
    if place := run.places.pop(row.name, None):
        run.session.delete(place)
        run.relinked(row.name)
    if sent := leg_of(run, WRITE, row):
        sent.subject_hash = ""  # If the same revision is approved again, its write would count as done.
