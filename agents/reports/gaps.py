"""Finds where the chain from words to merged code breaks. `why` and each report filter the result."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

from agents.base import Capabilities
from agents.records import Record
from agents.records.adr import Adr
from agents.records.bug import Bug, UnfiledBug
from agents.records.minutes import Decision
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.reports.work import AnyEntry, Work, abandoned, done, known_as
from agents.text import day

QUIET_DAYS = 14


class GapKind(Enum):
    """The kinds of gap, the gravest first. The value is its name in a count."""

    STALE = "stale"
    UNMERGED = "done with nothing merged"
    LEFT_OPEN = "merged with the ticket open"
    ABANDONED = "ticket dropped"
    WITHDRAWN = "open with its ticket withdrawn"
    EDITED = "edit not approved"
    NO_QUOTE = "no quote"
    NO_ADR = "no ADR"
    UNFILED = "ticket not filed"
    NO_TICKET = "no ticket"
    NO_PULL = "no pull request"
    QUIET = "gone quiet"


@dataclass(frozen=True)
class Gap:
    kind: GapKind
    about: str
    """A record's id."""
    text: str
    since: dt.date = dt.date.min
    """The day on which it opens, if time alone opens it."""


def gaps(work: Work, has: Capabilities, today: dt.date) -> list[Gap]:
    """Return the gaps that matter in this project, gravest first. With no tracker, nothing lacks a ticket."""
    found = [*_stale(work)]
    for entry in work.in_force(Record):
        if entry.edited:
            what = "an update" if entry.placed and isinstance(entry.record, Ticket) else "an edit"
            found.append(_gap(GapKind.EDITED, entry, f"has {what} that waits for approval"))
    for requirement in work.in_force(Requirement):
        found += _of_requirement(work, requirement, has, today)
    for decision in work.in_force(Decision):
        # An experiment's outcome has no discussion to draft an ADR from.
        if decision.record.architectural and not decision.record.grounds:
            found += _of_decision(work, decision)
    for ticket in work.all(Ticket):
        if ticket.state in ("draft", "approved") and ticket.current and not ticket.stale:
            found += _of_ticket(work, ticket, has)
    return sorted(found, key=lambda gap: list(GapKind).index(gap.kind))


def tally(found: Iterable[Gap]) -> list[str]:
    return [f"{kind.value}: {count}" for kind, count in Counter(gap.kind for gap in found).items()]


def calls_for_work(record: Record) -> bool:
    """Return whether a record is a requirement that needs a ticket.

    A goal or a constraint is never finished, so it lacks no ticket.
    """
    return isinstance(record, Requirement) and record.type in ("functional", "non-functional")


def utc_today() -> dt.date:
    return dt.datetime.now(dt.UTC).date()


def _gap(kind: GapKind, entry: AnyEntry, predicate: str) -> Gap:
    return Gap(kind, entry.id, f"{known_as(entry)} {predicate}.")


def _stale(work: Work) -> Iterator[Gap]:
    """Yield what is still in force, or still being worked on, although its grounds have changed."""
    tickets = [one for one in work.in_force(Ticket) if not (done(one) or abandoned(one))]
    # An issue that has gone back to an earlier ticket is that one's to answer for.
    sound = {known_as(one) for one in tickets if not one.stale}
    tickets = [one for one in tickets if known_as(one) not in sound]
    pulls = [one for one in work.all(PullRequest) if _is_open_outside(one)]
    in_force: list[AnyEntry] = [*work.in_force(Adr), *tickets, *pulls]
    for entry in in_force:
        if entry.stale:
            yield _gap(GapKind.STALE, entry, "is stale: what it was built on has been withdrawn or revised")


def _of_requirement(work: Work, entry: AnyEntry, has: Capabilities, today: dt.date) -> Iterator[Gap]:
    repeats = work.repeats(entry)
    if not any(one.record.evidence for one in (entry, *repeats)):
        yield _gap(GapKind.NO_QUOTE, entry, "has no quote, so nothing shows that it was said")
    for ticket in work.tickets(entry):
        if ticket.state == "withdrawn" and not done(ticket):
            yield _gap(GapKind.WITHDRAWN, ticket, f"is still open, although {ticket.id} has been rejected")
    if not calls_for_work(entry.record) or work.tickets(entry):
        return
    pulls = work.pulls(entry)
    if has.tracker and not work.made_from(entry, Ticket) and not any(pull.merged for pull in pulls):
        yield _gap(GapKind.NO_TICKET, entry, "has no ticket")
    if has.repository and not has.tracker and not pulls:
        yield _gap(GapKind.NO_PULL, entry, "has no pull request")
    signs = [one.approval.at for one in (entry, *repeats, *work.plans(entry)) if one.approval]
    last = dt.datetime.fromtimestamp(max(signs), dt.UTC).date()
    if not pulls and today >= (since := last + dt.timedelta(QUIET_DAYS)):
        yield replace(
            _gap(GapKind.QUIET, entry, f"has had no ticket or mention since {day(last)}"), since=since
        )


def _of_decision(work: Work, entry: AnyEntry) -> Iterator[Gap]:
    adrs = work.made_from(entry, Adr)
    if not adrs:
        yield _gap(GapKind.NO_ADR, entry, "is architectural, and has no ADR")
    elif not any(adr.state == "approved" for adr in adrs):
        yield _gap(GapKind.NO_ADR, entry, f"has an ADR, {adrs[-1].id}, that nobody has approved")


def _of_ticket(work: Work, ticket: AnyEntry, has: Capabilities) -> Iterator[Gap]:
    if isinstance(ticket.record, UnfiledBug) or (isinstance(ticket.record, Bug) and abandoned(ticket)):
        return  # It has nowhere to go, or has been dropped and leaves no requirement behind.
    if not ticket.placed:
        stage = "drafted" if ticket.state == "draft" else "approved"
        yield _gap(GapKind.UNFILED, ticket, f"is {stage}, and not filed")
    elif abandoned(ticket):
        yield _gap(
            GapKind.ABANDONED, ticket, f"is gone ({ticket.placed.status}), but what it was for still stands"
        )
    elif has.repository:
        yield from _of_delivery(work, ticket)


def _of_delivery(work: Work, ticket: AnyEntry) -> Iterator[Gap]:
    # Shipping a requirement does its ticket's work too.
    pulls = [pull for one in (ticket, *work.sources_of(ticket)) for pull in work.pulls(one)]
    merged = [pull for pull in pulls if pull.merged and not pull.stale]
    if done(ticket):
        # What becomes of a branch in a local repository is never heard.
        if not any(pull.merged or not pull.url for pull in pulls):
            yield _gap(GapKind.UNMERGED, ticket, "is done, with nothing merged that I know of")
    elif not pulls:
        yield _gap(GapKind.NO_PULL, ticket, "has no pull request")
    elif merged and not any(pull.open for pull in pulls):
        yield _gap(GapKind.LEFT_OPEN, ticket, f"is still open, although {merged[-1].key} is merged")


def _is_open_outside(pull: AnyEntry) -> bool:
    return bool(pull.placed and pull.placed.url and not (pull.placed.done or pull.placed.status))
