"""Turns the arguments of a list into conditions in SQL, and into a title that says what was listed."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, or_, select

from agents.interfaces.lookup import ListRecords, StatusFilter
from agents.records import Person, Record
from agents.records.adr import Adr
from agents.records.bug import Bug
from agents.records.meeting import Discussion, Meeting
from agents.records.minutes import Action, Decision, Question
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.text import day
from agents.text.terms import folded
from agents.tools import Misuse
from bot.queries.activity import TICKET_DONE, unsettled
from bot.queries.lookup import columns
from bot.queries.lookup.people import owner_named
from bot.queries.lookup.project_view import ProjectView
from bot.queries.memory import IS_APPROVED
from bot.queries.own_actions import is_from_trial, is_put_to_owner
from bot.store.database import Database
from bot.store.tables import RecordRow, RecordState, RunRow

RECORDS: tuple[type[Record], ...] = (Requirement, Decision, Action, Question, Adr, Ticket, Bug, PullRequest)
NOBODY = "nobody"
MINOR = ("only said", "skipped")
NAMED_MEETINGS = 5
"""The most that are offered when some words fit several."""

_HAS_CARD = (RecordRow.state.concat("") != "checking") & ~is_from_trial()
"""A draft is left out until its checks are over, and so is one from a trial of one agent."""


@dataclass
class Filters:
    where: list[ColumnElement[bool]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    by_due: bool = False
    """Whether the soonest due should come first."""

    @property
    def title(self) -> str:
        title = " ".join(self.words)
        return title[0].upper() + title[1:]

    def add(self, words: str, *conditions: ColumnElement[bool]) -> None:
        self.words.append(words)
        self.where += conditions


def filters(
    database: Database, views: Sequence[ProjectView], asked: ListRecords, me: Person, today: dt.date
) -> Filters:
    kind, found = _kind(asked), Filters()
    found.by_due = kind is Action and asked.status in ("open", "overdue")
    if asked.weight:
        found.add(asked.weight, RecordRow.weight == asked.weight)
    if asked.priority:
        found.add(asked.priority, *columns.has_priority(asked.priority))
    found.add(f"{kind.kind}s" if kind else "records", _is_of(kind, indexed=not (asked.meeting or asked.held)))
    if asked.owner.casefold() == NOBODY:
        found.add("with no owner", columns.owners_name.is_(None))
    elif asked.owner:
        owner = owner_named(views, asked.owner, me)
        found.add(f"of {owner.person.name}", owner.owns)
    if asked.meeting:
        run, name = _meeting(database, views, asked.meeting)
        found.add(f"from {name}", RecordRow.run_id == run)
    if asked.held:
        first, last, words = _days(asked.held)
        held = select(RunRow.id).where(RunRow.held.between(first, last)).correlate(None)
        found.add(f"{'held' if kind is Meeting else 'said'} {words}", RecordRow.run_id.in_(held))
    if asked.due:
        first, last, words = _days(asked.due)
        found.add(f"due {words}", columns.due.between(first.isoformat(), last.isoformat()))
    if kind is not Meeting:
        found.where += [*_has_status(asked, kind, today), IS_APPROVED | _HAS_CARD]
        found.words = _with_status(found.words, asked.status)
    found.where.append(_visible_in(views))
    return found


def _is_of(kind: type[Record] | None, indexed: bool = True) -> ColumnElement[bool]:
    """Return a condition on the kind. Unless it is `indexed`, SQLite starts from some narrower one."""
    column = RecordRow.kind if indexed else RecordRow.kind.concat("")
    if kind is Meeting:
        return column.in_((Meeting.kind, Discussion.kind)) & (RunRow.state != "forgotten")
    return column.in_([one.kind for one in ([kind] if kind else RECORDS)])


def _with_status(words: list[str], status: StatusFilter) -> list[str]:
    if status in ("in force", "only said", "any"):
        return [*words, "(any status)" if status == "any" else f"({status})"]
    return words if status == "current" else [status, *words]


def _visible_in(views: Sequence[ProjectView]) -> ColumnElement[bool]:
    own = [channel for view in views for channel in view.own]
    return columns.is_visible(own, [channel for view in views for channel in view.readable])


def _kind(asked: ListRecords) -> type[Record] | None:
    """Return the kind that was asked for, or the one that the other filters imply.

    A filter that the kind can't meet is refused, as an empty list would say that there are none.
    """
    kind = next((one for one in RECORDS if one.kind.lower() == asked.kind), Meeting) if asked.kind else None
    if (asked.owner or asked.due or asked.status == "overdue") and (kind := kind or Action) is not Action:
        raise Misuse("Only actions can be listed by owner or by due date.")
    if asked.priority and (kind := kind or Requirement) not in (Requirement, Ticket, Bug):
        raise Misuse("Only requirements, tickets and bugs have a priority.")
    return kind


def _has_status(asked: ListRecords, kind: type[Record] | None, today: dt.date) -> list[ColumnElement[bool]]:
    # Minor drafts are listed only if they are asked for, or to their owner, as on Home.
    with_minor = asked.weight == "minor" or asked.owner.casefold() not in ("", NOBODY)
    drafts = ("waiting", *(MINOR if with_minor else ()))
    match asked.status:
        case "any":
            return []
        case "approved":
            return [IS_APPROVED]
        case "current":
            return [columns.status.in_(("in force", "open", "done", *drafts))]
        case "in force" if kind:
            return [columns.status.in_(("in force", "open")), IS_APPROVED]
        case "open" | "overdue":
            due = [columns.due < today.isoformat()] * (asked.status == "overdue")
            # A requirement stays in force when its ticket is done, but nobody would call it open.
            standing = ("open", "in force") if kind else ("open",)
            undecided = RecordRow.kind.in_(columns.TO_SETTLE) & is_put_to_owner() & columns.status.in_(drafts)
            return [*unsettled(), columns.status.in_(standing) | undecided, *due]
        case "done" if kind:
            return [or_(columns.status == "done", TICKET_DONE & (columns.status == "in force"))]
        case status:
            return [columns.status == status, RecordRow.state.in_(_states_of(status))]


def _states_of(status: str) -> tuple[RecordState, ...]:
    """Return the states in which a record can have a status, so that an index can rule out the rest."""
    if status in ("rejected", "withdrawn"):
        return ("rejected",)
    return ("open",) if status in ("waiting", *MINOR) else ("approved", "open", "checking")


def _meeting(database: Database, views: Sequence[ProjectView], words: str) -> tuple[int, str]:
    """Return the run and the name of the one meeting that an id, some words of a title, or "last" means."""
    named = [one for view in views for one in view.named(words) if one.id == one.origin.id]
    if named:
        return named[0].origin.run, f"{named[0].id} “{named[0].origin.title}”"
    query = select(RunRow.id, RecordRow.name, RecordRow.body["title"].as_string(), RunRow.held).join(
        RecordRow
    )
    query = query.where(_is_of(Meeting), _visible_in(views)).order_by(RunRow.held.desc(), RunRow.id.desc())
    with database.read() as session:
        if words.casefold() == "last":
            found = session.execute(query.where(RecordRow.kind == Meeting.kind).limit(1)).all()
        else:
            wanted = folded(words).split()
            found = [one for one in session.execute(query) if all(word in folded(one[2]) for word in wanted)]
    if len(found) > 1:
        latest = "; ".join(
            f"{name} “{title}”, {day(held)}" for _, name, title, held in found[:NAMED_MEETINGS]
        )
        raise Misuse(f"“{words}” fits {len(found)} meetings. Say which. The latest are {latest}.")
    if not found:
        raise Misuse(f"There is no meeting “{words}” here.")
    run, name, title, _ = found[0]
    return run, f"{name} “{title}”"


def _days(given: str) -> tuple[dt.date, dt.date, str]:
    """Return the first and the last day of a range, and the range in words."""
    start, dots, end = (part.strip() for part in given.partition(".."))
    try:
        first = dt.date.fromisoformat(start) if start else dt.date.min
        last = dt.date.fromisoformat(end) if end else dt.date.max if dots else first
    except ValueError:
        raise Misuse(
            f"“{given}” is not a day or a range. Write 2027-01-15, or 2027-01-11..2027-01-17."
        ) from None
    if first > last:
        raise Misuse(f"“{given}” ends before it begins.")
    if first == last:
        return first, last, f"on {day(first)}"
    ends = (f"from {day(first)}" if start else "", f"up to {day(last)}" if end else "")
    return first, last, " ".join(filter(None, ends)) or "on any day"
