"""The lookup tools, over the projects that one viewer can see."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, zip_longest
from math import ceil
from typing import Any

from sqlalchemy import func, select

from agents.interfaces import lookup as arguments
from agents.interfaces.lookup import MOST_LINES, PAGE
from agents.interfaces.lookup_results import (
    Detail,
    Listing,
    Matches,
    Passage,
    Pull,
    Summary,
    ToDecide,
    Trace,
    Waiting,
)
from agents.records import Person
from agents.reports.chain import trace
from agents.reports.work import AnyEntry
from agents.text import clipped
from agents.tools import Misuse
from bot.engine.core import Engine
from bot.queries import home
from bot.queries.activity import waits
from bot.queries.lookup import columns, matches
from bot.queries.lookup.fates import Fates
from bot.queries.lookup.filters import Filters, filters
from bot.queries.lookup.history import history
from bot.queries.lookup.people import owner_named, require_known
from bot.queries.lookup.project_view import ProjectView, is_record, within
from bot.queries.lookup.summaries import occurrence
from bot.queries.lookup.thread_links import ThreadLinks
from bot.queries.own_actions import open_actions_of
from bot.queries.search import whole_meeting
from bot.store.database import batches
from bot.store.tables import RecordRow, RunRow

RUNS, CARDS = 5, 10
"""The most runs that are named as waiting, and the most cards of each."""


class ViewerLookup:
    """Implements `Lookup`."""

    def __init__(
        self, engine: Engine, user: str, views: Sequence[ProjectView], may_approve: Callable[[str], bool]
    ) -> None:
        self._engine, self._user, self._views, self._may_approve = engine, user, views, may_approve
        self._with_links = ThreadLinks(engine).added_to

    @property
    def projects(self) -> Sequence[str]:
        return [view.name for view in self._views]

    def search(self, asked: arguments.SearchRecord, close: bool = False) -> Matches:
        views = within(self._views, asked.project)
        return self._with_links(_merged([matches.search(view, asked.query, close) for view in views]))

    def list_records(self, asked: arguments.ListRecords, size: int = PAGE) -> Listing:
        found = self._filters(asked)
        soonest = [func.coalesce(columns.due, dt.date.max.isoformat())] * found.by_due
        query = select(RecordRow.id).join(RunRow).where(*found.where)
        query = query.order_by(*soonest, RunRow.held.desc(), RunRow.id.desc(), RecordRow.id)
        with self._engine.database.read() as session:
            ids = session.scalars(query).all()
        return self._with_links(self._page(found.title, ids, asked.page, size))

    def every_record(self, asked: arguments.ListRecords) -> Iterator[Summary]:
        query = select(RecordRow.id).join(RunRow).where(*self._filters(asked).where)
        with self._engine.database.read() as session:
            ids = session.scalars(query.order_by(RecordRow.id)).all()
        for some in batches(ids):
            yield from self._summaries(some)

    def get_record(self, asked: arguments.GetRecord) -> Detail:
        view, entry = self._named(asked.id)
        for record in matches.in_full(view, Fates(view.memory), [entry]):
            others = view.memory.find(RecordRow.name.in_([link.id for link in record.links[:PAGE]]))
            related = view.summaries(list(filter(is_record, others)))
            return self._with_links(Detail(record=record, history=history(view, entry), related=related))
        raise _no_record(asked.id)

    def trace(self, asked: arguments.TraceRecord) -> Trace:
        view, entry = self._named(asked.id)
        found = trace(view.memory, entry)
        pulls = {pull.key: (pull, one.id) for one in found.entries for pull in one.pulls}.values()
        return self._with_links(
            Trace(
                id=entry.id,
                records=view.summaries(found.entries),
                pulls=[Pull(key=one.key, url=one.url, status=one.status, about=name) for one, name in pulls],
                gaps=[gap.text for gap in found.gaps(view.project.has)],
            )
        )

    def read_passage(self, asked: arguments.ReadPassage) -> Passage:
        view, entry = self._named(asked.meeting)
        with self._engine.database.read() as session:
            own = view.memory.is_own(entry.origin)
            whole = whole_meeting(session, self._engine.routing, entry.origin.run) if own else None
        if whole is None:
            raise Misuse(f"{entry.origin.id} has no transcript that can be read here.")
        start = max(asked.first, 1) - 1
        if not (lines := whole.lines[start : max(min(asked.last, start + MOST_LINES), 0)]):
            raise Misuse(f"{whole.origin.id} has lines 1 to {len(whole.lines)}.")
        return self._with_links(matches.passage(view, replace(whole, lines=lines)))

    def look_up(self, asked: arguments.LookUp) -> Matches:
        return self._with_links(_merged([matches.look_up(view, asked.name) for view in self._views]))

    def waiting_for_me(self, asked: arguments.WaitingForMe) -> Waiting:
        require_known(self._me)
        own = {channel: view for view in self._views for channel in view.own}
        readable = [channel for view in self._views for channel in view.readable]
        waiting = waits(self._engine.routing, [channel for channel in own if self._may_approve(channel)])
        to_decide = []
        with self._engine.database.read() as session:
            actions = session.scalars(open_actions_of(self._user, readable, own)).all()
            runs = session.execute(waiting).all()
            for run, since, count in runs[:RUNS]:
                cards = select(RecordRow.id).filter_by(run_id=run).where(RecordRow.waits_since > 0)
                ids = session.scalars(cards.order_by(RecordRow.id).limit(CARDS)).all()
                to_decide.append(
                    (occurrence(home.origin(session, self._engine.routing, run)), since, count, ids)
                )
        return self._with_links(
            Waiting(
                actions=self._page("Your open actions", actions, 1, PAGE),
                to_decide=[
                    ToDecide(
                        project=own[meeting.channel].name,
                        meeting=meeting,
                        count=count,
                        since=dt.datetime.fromtimestamp(since, dt.UTC).date(),
                        records=self._summaries(ids),
                    )
                    for meeting, since, count, ids in to_decide
                ],
                runs=len(runs),
                total=sum(count for *_, count in runs),
            )
        )

    def person(self, name: str, project: str = "") -> Person:
        return owner_named(within(self._views, project), name, self._me).person

    @cached_property
    def _me(self) -> Person:
        return Person(name=self._engine.frontend.name_of(self._user), user=self._user)

    @cached_property
    def _today(self) -> dt.date:
        return self._engine.frontend.today_for(self._user)

    def _filters(self, asked: arguments.ListRecords) -> Filters:
        views = within(self._views, asked.project)
        found = filters(self._engine.database, views, asked, self._me, self._today)
        if len(views) < len(self._views):
            found.add(f"in {views[0].name}")
        return found

    def _named(self, name: str) -> tuple[ProjectView, AnyEntry]:
        found = [(view, one) for view in self._views for one in view.named(name)]
        if len(found) > 1:
            which = (f"{one.id} ({one.placed.key if one.placed else view.name})" for view, one in found)
            raise Misuse(f"“{name}” fits several records: {', '.join(which)}. Say which.")
        if not found:
            raise _no_record(name)
        return found[0]

    def _page(self, title: str, ids: Sequence[int], page: int, size: int) -> Listing:
        pages = max(ceil(len(ids) / size), 1) if size else 1
        if not 1 <= page <= pages:
            raise Misuse(f"That list has pages 1 to {pages}.")
        records = self._summaries(ids[(page - 1) * size : page * size])
        return Listing(title=title, total=len(ids), records=records, page=page, pages=pages)

    def _summaries(self, ids: Sequence[int]) -> list[Summary]:
        """Return the records in the order of these row ids."""
        with self._engine.database.read() as session:
            names = dict(
                session.execute(select(RecordRow.id, RecordRow.name).where(RecordRow.id.in_(ids))).all()
            )
        found = {
            one.id: one
            for view in self._views
            for one in view.summaries(view.memory.find(RecordRow.id.in_(ids)))
        }
        return [self._marked(found[names[one]]) for one in ids if names.get(one) in found]

    def _marked(self, record: Summary) -> Summary:
        overdue = record.due and record.due < self._today and record.status in ("open", "waiting")
        return record.model_copy(update={"marks": (*record.marks, "overdue")}) if overdue else record


def _no_record(name: str) -> Misuse:
    return Misuse(f"There is no record of “{clipped(name, 80)}” here.")


def _merged(found: Sequence[Matches]) -> Matches:
    """Take each project's matches in turn, as their scores can't be compared."""

    def in_turn(part: str) -> tuple[Any, ...]:
        return tuple(filter(None, chain(*zip_longest(*(getattr(one, part) for one in found)))))

    return Matches(
        **{part: in_turn(part) for part in ("records", "related", "passages", "documents", "outside")},
        exact_only=next((one.exact_only for one in found if one.exact_only), None),
        behind=any(one.behind for one in found),
    )
