"""Reads back what became of a coding agent's proposal or question."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from agents.interfaces.lookup import Arguments, GetRecord
from agents.interfaces.lookup_results import Summary
from agents.records.minutes import Decision
from agents.text.credentials import masked
from agents.tools import Misuse
from bot.engine.run import Refused, Run
from bot.features.coding import requests
from bot.service import Permission, Service
from bot.store import runs
from bot.store.tables import RecordRow, RunRow, SteerRow

UNKNOWN = (
    "There is no such request. It may have been dropped or forgotten, in which case it can be sent again."
)
ASK_LATER = "People may take hours, so go on with other work, and call get_outcome later."
NOT_POSTED = "Its card is not in Slack yet. It is posted once the bot is running and is in the channel."

Status = Literal["waiting", "approved", "rejected", "skipped", "answered"]
MEANINGS: dict[Status, str] = {
    "waiting": f"Nobody has answered or approved it. {ASK_LATER}",
    "approved": "Follow the decision's text, which a person may have edited, for as long as it is in force. "
    "If its status is repeat or superseded, follow the record that it links to.",
    "rejected": "The team turned it down, so do not act on it.",
    "skipped": "A person set it aside as not worth keeping. It is not on record.",
    "answered": "These are the replies so far, and more may come. A reply is not a decision on record.",
}


class GetOutcome(Arguments, frozen=True):
    """Read what became of a proposed decision or a question: still waiting, approved and by whom, rejected
    and why, or the team's replies.
    """

    request: str = Field(pattern=r"^[0-9a-f]{20}$", description="As propose_decision or ask_team gave it.")


class Reply(BaseModel, frozen=True):
    by: str
    text: str


class Outcome(BaseModel, frozen=True):
    request: str
    status: Status
    meaning: str
    by: str | None = None
    """Who approved, rejected or skipped the decision."""
    reason: str | None = None
    """Why it was rejected, if they said."""
    decision: Summary | None = None
    """The decision as it was approved."""
    replies: tuple[Reply, ...] = ()
    """The replies to a question, oldest first."""


def get_outcome(service: Service, asked: GetOutcome) -> Outcome:
    """Return the outcome to anyone who can see the card. To others, the request does not exist."""
    with service.engine.database.read() as session:
        # In this order, or a request that the bot takes up meanwhile could be missed by both.
        found = requests.waiting(session, asked.request) or requests.run_of(session, asked.request)
    if not (found and _may_view(service, found.channel)):
        raise Misuse(UNKNOWN)
    if not isinstance(found, RunRow):
        return Outcome(request=asked.request, status="waiting", meaning=f"{NOT_POSTED} {ASK_LATER}")
    with service.view(found) as run:
        decision = next((row for row in run.records.values() if row.kind == Decision.kind), None)
        written, posted = replies(run), runs.status_message(run.session, found.id)
    status, by, reason = (
        _verdict(decision) if decision else ("answered" if written else "waiting", None, None)
    )
    name_of = service.engine.frontend.name_of
    approved = decision and status == "approved" and service.lookup.get_record(GetRecord(id=decision.name))
    return Outcome(
        request=asked.request,
        status=status,
        meaning=f"{NOT_POSTED} {ASK_LATER}" if status == "waiting" and not posted else MEANINGS[status],
        by=by and name_of(by),
        reason=reason and masked(reason),
        decision=approved.record if approved else None,
        replies=tuple(Reply(by=name_of(one.by), text=one.text) for one in written if not decision),
    )


def replies(run: Run) -> list[SteerRow]:
    return list(run.session.scalars(select(SteerRow).filter_by(run_id=run.row.id).order_by(SteerRow.id)))


def _verdict(decision: RecordRow) -> tuple[Status, str | None, str | None]:
    """Return how a decision stands, who made it so, and their reason. An approval outlasts a pending edit."""
    if decision.reviews and (last := decision.reviews[-1]).verdict != "reopened":
        return last.verdict, last.by, last.reason
    if decision.weight == "minor" and decision.weighed_by:
        return "skipped", decision.weighed_by, None
    return "waiting", None, None


def _may_view(service: Service, channel: str) -> bool:
    try:
        service.require(Permission.VIEW, channel)
    except Refused:
        return False
    return True
