"""Drafts someone's answers from their approved actions, their issues and their pull requests.

It reads through the channel's memory, so a draft has nothing that the channel may not see.
"""

import datetime as dt
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqlalchemy import ColumnElement, Select, select, union
from sqlalchemy.orm import aliased

from agents.interfaces.activity import DAY, TeamPull
from agents.interfaces.tracker import Issue
from agents.records.backlog import IssueComment
from agents.records.bug import Bug
from agents.records.bulletin import Span
from agents.records.minutes import Action
from agents.records.pull_request import PullRequest
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports.work import AnyEntry, abandoned, done, known_as
from agents.text import clipped
from agents.text import day as named
from bot.engine.core import Engine
from bot.features.standups import queries
from bot.features.standups.routine import DONE, NEXT, WEEK, Routine
from bot.queries.activity import ChannelActivity
from bot.queries.memory import ProjectMemory
from bot.queries.team_work import TeamWork
from bot.store.links import BUILT_ON
from bot.store.tables import LinkRow, ParticipantRow, PlaceRow, RecordRow, ReviewRow, RunRow

MAX_LINES = 8
MAX_TEXT = 120
LOOK_BACK = 31 * DAY
MAX_ACTIONS = 50
"""How many of their latest open actions are looked at."""
MAX_LENGTH = 1_800
"""The form takes 2,000 characters, and they may want to add some."""


@dataclass(frozen=True)
class Line:
    name: str
    title: str
    how: str | None

    @property
    def text(self) -> str:
        note = f" ({clipped(self.how, 30)})" if self.how else ""
        return f"• {clipped(self.name, 60)} {clipped(self.title, MAX_TEXT)}{note}"


def draft(engine: Engine, routine: Routine, person: ParticipantRow, day: dt.date) -> dict[str, str]:
    """Return the drafted answers, by the keys of their questions."""
    memory, span = ProjectMemory(engine, person.channel), _since_last(engine, routine, person, day)
    activity = ChannelActivity(engine, person.channel, memory)
    theirs = RecordRow.name.in_(_filed(person.user))
    moved = _still_valid(memory.find(theirs, _tracked_where(PlaceRow.moved_at > span.start)))
    live = _still_valid(memory.find(theirs, _tracked_where(~PlaceRow.done)))
    closed = memory.find(RecordRow.name.in_(_closed(person.user, span)))
    actions = activity.open(Action, MAX_ACTIONS, owner=person.user).first
    ticketed = {name for ticket in live for name in ticket.targets(BUILT_ON)}
    work = TeamWork(engine, person.channel)
    issues, (pulls_moved, pulls_open) = work.issues_of(person.user), work.pulls_of(person.user, span)
    finished = [
        *(_line(entry, "done") for entry in closed if entry.state == "approved"),
        *(_line(entry, _status(entry)) for entry in moved if done(entry) or _is_pull(entry)),
        *map(_own_line, pulls_moved),
        *(_own_line(issue) for issue in issues if issue.done and issue.updated_at > span.start),
    ]
    planned = [
        *(
            _line(entry, f"due {named(entry.record.due)}" if entry.record.due else None)
            for entry in sorted(actions, key=lambda entry: entry.record.due or dt.date.max)
            if entry.id not in ticketed
        ),
        *map(_own_line, pulls_open),
        *(_line(entry, _status(entry)) for entry in live),
        *(_own_line(issue) for issue in issues if issue.open),
    ]
    return {DONE: _listed(finished), NEXT: _listed(planned)}


def _listed(lines: Sequence[Line]) -> str:
    """Return the first few lines, and the names of the rest. Of two about one thing, the later is used."""
    unique = list({line.name: line for line in lines}.values())
    texts = [line.text for line in unique[:MAX_LINES]]
    names = [line.name for line in unique[MAX_LINES:]]
    if names:
        room = MAX_LENGTH - len("\n".join(texts)) - len("\n• Also  and 1000 more")
        fitting = sum(length <= room for length in accumulate(len(name) + 2 for name in names))
        more = f" and {len(names) - fitting} more" if names[fitting:] else ""
        texts.append(f"• Also {', '.join(names[:fitting])}{more}")
    return "\n".join(texts)


def _since_last(engine: Engine, routine: Routine, person: ParticipantRow, day: dt.date) -> Span:
    """Return the time since the person last answered, or else since the previous stand-up."""
    with engine.database.read() as session:
        last = queries.last_answered(session, person.channel, person.user, before=day)
    answered = last.answered_at if last else None
    previous = max(routine.days(day - WEEK, day - dt.timedelta(1)), default=day - WEEK)
    now = time.time()
    return Span(max(answered or routine.asks(previous, person.zone).timestamp(), now - LOOK_BACK), now)


def _actions(user: str) -> Select[str]:
    row = aliased(RecordRow)
    owned = row.body["owner", "user"].as_string() == user
    return select(row.name).where(row.kind == Action.kind, row.state == "approved", owned)


def _shipped(user: str, kind: str) -> Select[str]:
    row, run = aliased(RecordRow), aliased(RunRow)
    return select(row.name).join(run, run.id == row.run_id).where(row.kind == kind, run.started_by == user)


def _filed(user: str) -> Select[str]:
    """Select the tickets made from the user's actions, those they have shipped, and their pull requests."""
    row, built = aliased(RecordRow), LinkRow.relation == BUILT_ON
    names = union(
        select(LinkRow.source).where(built, LinkRow.target.in_(_actions(user))),
        select(LinkRow.target).where(built, LinkRow.source.in_(_shipped(user, Task.kind))),
        _shipped(user, PullRequest.kind),
    )
    return select(row.name).where(
        row.name.in_(names), row.kind.in_((Ticket.kind, Bug.kind, PullRequest.kind))
    )


def _closed(user: str, span: Span) -> Select[str]:
    """Select the user's actions that were closed within the span."""
    closure = aliased(RecordRow)
    lately = select(ReviewRow.record_id).filter_by(verdict="approved").where(ReviewRow.at > span.start)
    return (
        select(LinkRow.target)
        .where(LinkRow.relation == "closes", LinkRow.live, LinkRow.target.in_(_actions(user)))
        .join(closure, closure.name == LinkRow.source)
        .where(closure.id.in_(lately))
    )


def _tracked_where(where: ColumnElement[bool]) -> ColumnElement[bool]:
    """Match records whose issue or pull request meets the condition.

    An issue or a pull request may have had several records, and only the last knows its status.
    """
    later, place = aliased(RecordRow), aliased(PlaceRow)
    overtaken = select(later.id).join(place, place.name == later.name)
    overtaken = overtaken.where(place.lookup == PlaceRow.lookup, later.id > RecordRow.id)
    overtaken = overtaken.where(later.kind != IssueComment.kind)
    current = ~overtaken.correlate(PlaceRow, RecordRow).exists()
    own = select(PlaceRow.name).where(PlaceRow.name == RecordRow.name, where, current)
    return own.correlate(RecordRow).exists()


def _still_valid(entries: Sequence[AnyEntry]) -> list[AnyEntry]:
    """Return the entries that were not rejected, withdrawn or dropped, the latest first."""
    return [
        entry
        for entry in reversed(entries)
        if entry.state not in ("rejected", "withdrawn") and not _dropped(entry)
    ]


def _dropped(entry: AnyEntry) -> bool:
    return _status(entry) == "closed" if _is_pull(entry) else abandoned(entry)


def _is_pull(entry: AnyEntry) -> bool:
    return isinstance(entry.record, PullRequest)


def _status(entry: AnyEntry) -> str | None:
    return (entry.placed and entry.placed.status) or ("open" if _is_pull(entry) else None)


def _line(entry: AnyEntry, how: str | None) -> Line:
    return Line(known_as(entry), entry.record.card().text, how)


def _own_line(made: Issue | TeamPull) -> Line:
    return Line(made.key, made.title, made.status)
