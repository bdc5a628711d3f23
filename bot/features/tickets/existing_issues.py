"""Writes to issues that already exist: a link to the thread, or a comment. Their own text is never changed.

A receipt is the issue's address, so that the record is placed at the issue.
"""

from agents.base import Failure
from agents.records.backlog import IssueComment
from agents.records.ticket import Linked, Ticket
from bot.integrations.errors import Gone, repeatable
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations
from bot.integrations.tracker import Comment, Tracker, home_of


class DecisionCommenting:
    action = "posts it on the issue"
    timeout = float(2 * TIMEOUT)
    conclusive = False

    def apply(self, integrations: Integrations, record: IssueComment, marker: str) -> str:
        comment = Comment(record.heading, record.statement, record.evidence, record.thread)
        _tracker_of(integrations, record.issue.key).comment(record.issue.key, comment, marker)
        return record.issue.url

    def find(self, integrations: Integrations, record: IssueComment, marker: str) -> str | None:
        return record.issue.url if _has_comment(integrations, record.issue.key, marker) else None

    def update(self, integrations: Integrations, record: IssueComment, receipt: str) -> str:
        raise Gone  # People have read the first comment, so a revision gets one of its own.


def link(integrations: Integrations, ticket: Ticket, issue: Linked, marker: str) -> str:
    """Comment on the issue, or only list the ticket's thread among its links, as the approver chose."""
    tracker = _tracker_of(integrations, issue.key, ticket.confidential)
    if issue.comment:
        heading = f"{ticket.source}, an approved {ticket.nature}" if ticket.source else "Reported again"
        thread = ticket.thread if ticket.confidential else None
        tracker.comment(issue.key, Comment(heading, ticket.statement, ticket.evidence, thread), marker)
    else:
        with repeatable():
            for title, url in ticket.links:
                tracker.link(issue.key, url, f"{title} ({ticket.source or ticket.nature})")
    return issue.url


def find_link(integrations: Integrations, ticket: Ticket, issue: Linked, marker: str) -> str | None:
    if not issue.comment:
        return link(integrations, ticket, issue, marker)  # It carries no marker, and is harmless to repeat.
    return issue.url if _has_comment(integrations, issue.key, marker) else None


def _tracker_of(integrations: Integrations, key: str, confidential: bool = True) -> Tracker:
    """Return an issue's tracker, having made sure that the issue is still there for all to see.

    This read also meets any outage, which can then simply be waited out.
    """
    tracker = integrations.tracker(home_of(key), confidential=confidential)
    if not (issue := tracker.issue(key)) or issue.restricted:
        raise Failure(f"{key} has been deleted, moved or restricted, so nothing was sent. Withdraw this.")
    return tracker


def _has_comment(integrations: Integrations, key: str, marker: str) -> bool:
    return integrations.tracker(home_of(key)).find_comment(key, marker) is not None
