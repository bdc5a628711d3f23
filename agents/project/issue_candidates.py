"""Picks the issues that a ticket or a decision may be about, and lists them for a prompt."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from agents.base import Context, Failure
from agents.interfaces.backlog import Backlog
from agents.interfaces.tracker import Issue, Issues
from agents.records import Record
from agents.records.backlog import KnownIssue
from agents.records.bug_report import Report
from agents.records.meeting import Meeting
from agents.records.ticket import Ticket
from agents.records.transcript import Line
from agents.text import clipped
from agents.text.markdown import flat

CANDIDATES = 30
"""How many issues a search offers for one text."""
NAMED = 5
"""How many more are offered because their keys were spoken or typed."""
NEARBY = 2
"""How many lines on each side of a quote are read with it."""
DESCRIPTION = 400


def wording(ticket: Ticket) -> str:
    """Return the text by which a ticket's candidates are searched for."""
    return ticket.statement if ticket.title in ticket.statement else f"{ticket.title}. {ticket.statement}"


def lines_near(record: Record, ctx: Context) -> list[Line]:
    with suppress(Failure):  # An experiment has no transcript, and a forgotten meeting has lost its own.
        return ctx.run.transcript.around(record.lines_cited, NEARBY, NEARBY)
    return []


def named_issues(texts: Iterable[str], lines: Sequence[Line], ctx: Context) -> list[Issue]:
    """Return the issues whose keys are in the texts, the lines, or what people typed about the run."""
    said = [*texts, *ctx.step.route_remarks, *(line.text for line in lines)]
    if isinstance(subject := ctx.run.subject, Meeting):
        said.append(subject.comment)
    elif isinstance(subject, Report):  # Its whole thread is about the one fault.
        said += (line.text for line in ctx.run.transcript.lines)
    return list(ctx.use(Backlog).named_in("\n".join(said)))[:NAMED]


def still_shown(issue: Issue, ctx: Context) -> bool:
    """Ask the tracker whether a card may name the issue. The index keeps a hidden one for a while."""
    now = ctx.use(Issues).read(issue.key)
    return bool(now and not now.restricted)


def described(issue: Issue) -> str:
    about = "; ".join(
        filter(None, (issue.key, issue.type, "open" if issue.open else f"closed: {issue.status}"))
    )
    return flat(f"({about}): {issue.title}. {clipped(issue.description, DESCRIPTION)}")


def known(issue: Issue) -> KnownIssue:
    return KnownIssue(key=issue.key, url=issue.url, title=issue.title, summary=issue.summary)
