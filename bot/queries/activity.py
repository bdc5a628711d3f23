"""What waits, what is open and what has moved, for digests, alerts, briefings and Home."""

import datetime as dt
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select, union_all
from sqlalchemy.orm import InstrumentedAttribute

from agents.base import Checker
from agents.interfaces.activity import DAY, Limited, TeamPull, Waiting
from agents.interfaces.memory import Entry, Origin, R
from agents.records import Cite, Record
from agents.records.bulletin import Span
from agents.records.meeting import Meeting, MeetingType
from agents.records.minutes import Action
from agents.reports.work import known_as
from agents.text import clipped
from bot.engine.card_views import CardViews
from bot.engine.core import Engine
from bot.engine.run import STOPPED
from bot.queries.entries import origin_of
from bot.queries.memory import IS_TRIAL, ProjectMemory
from bot.queries.team_work import TeamWork
from bot.queries.undated import UndatedActions, is_undated
from bot.routing import Routing
from bot.store.calls import spent
from bot.store.links import BUILT_ON, is_in_force, linked
from bot.store.runs import held_in, is_dormant
from bot.store.tables import CallRow, LegRow, LinkRow, PlaceRow, RecordRow, ReviewRow, RunRow, StepRow

GIVEN_UP = 14 * DAY
"""A stopped step or an unstarted upload has no Reject, so after this long it counts as abandoned."""


class ChannelActivity:
    def __init__(self, engine: Engine, channel: str, memory: ProjectMemory) -> None:
        self._engine, self._channel, self._memory = engine, channel, memory
        self._threads: dict[int, str | None] = {}

    def waiting(self, limit: int, among: Sequence[Origin] | None = None) -> Limited[Waiting]:
        with self._engine.database.read() as session:
            runs = session.execute(waits(self._engine.routing, [self._channel])).all()
        if among is not None:
            wanted = {origin.run for origin in among}
            runs = [one for one in runs if one.run_id in wanted]
        return Limited(
            [replace(self._waiting(run), since=since) for run, since, _ in runs[:limit]], len(runs)
        )

    def opened(self, span: Span) -> Sequence[Waiting]:
        here = select(RecordRow.run_id).join(RunRow).where(self._channels(own=True))
        with self._engine.database.read() as session:
            runs = sorted(set(session.scalars(here.where(_within(RecordRow.waits_since, span)))))
        return [waiting for run in runs if (waiting := self._waiting(run, span)).cards]

    def decided(self, span: Span, *kinds: type[R], own: bool = False) -> Sequence[Entry[R]]:
        reviews = select(ReviewRow.record_id).where(_within(ReviewRow.at, span))
        reviewed = RecordRow.id.in_(reviews.where(ReviewRow.verdict != "reopened"))
        return [
            entry
            for entry in self._find(kinds, reviewed, self._channels(own))
            if entry.approval
            if (entry.approval.at in span if entry.state == "approved" else entry.approval.at <= span.start)
        ]

    def moved(self, span: Span, *kinds: type[R]) -> Sequence[Entry[R]]:
        places = select(PlaceRow.name).where(_within(PlaceRow.moved_at, span))
        return self._find(kinds, RecordRow.name.in_(places))

    def pulls_moved(self, span: Span) -> Sequence[TeamPull]:
        return TeamWork(self._engine, self._channel).pulls_moved(span)

    def open(
        self,
        kind: type[R],
        limit: int,
        *,
        due: tuple[dt.date, dt.date] | None = None,
        owner: str | None = None,
        among: Sequence[Origin] | None = None,
        own: bool = False,
    ) -> Limited[Entry[R]]:
        query = still_open(kind, owner).where(RecordRow.weight == "key")
        if due:
            query = query.where(RecordRow.body["due"].as_string().between(*map(dt.date.isoformat, due)))
        if among is not None:
            query = query.where(RecordRow.run_id.in_([origin.run for origin in among]))
        with self._engine.database.read() as session:
            ids = session.scalars(query.join(RunRow).where(self._channels(own))).all()
        return Limited(self._find([kind], RecordRow.id.in_(sorted(ids)[-limit:]))[::-1], len(ids))

    def undated(self, after: dt.date, today: dt.date) -> Sequence[Entry[Action]]:
        ids = still_open(Action).join(RunRow).where(RecordRow.weight == "key", self._channels(own=True))
        with self._engine.database.read() as session:
            rows = session.scalars(ids.where(is_undated(today)).with_only_columns(RecordRow)).unique()
            undated = UndatedActions(session, today)
            names = [row.name for row in rows.all() if after < undated.comes_up(row) <= today]
        return self._find([Action], RecordRow.name.in_(names))

    def meetings(self, limit: int, type: MeetingType | None = None) -> Sequence[tuple[Entry[Meeting], float]]:
        query = (
            select(RunRow.id, RunRow.started_at, LegRow.subject)
            .where(RunRow.channel == self._channel, RunRow.state != "waiting", ~is_dormant())
            .join(LegRow)
            .join(RecordRow, RecordRow.name == LegRow.subject)
            .where(RecordRow.kind == Meeting.kind, ~IS_TRIAL)
            .group_by(RunRow.id, LegRow.subject)
            .order_by(RunRow.held.desc(), RunRow.id.desc())
        )
        if type:
            query = query.where(RecordRow.body["type"].as_string() == type)
        with self._engine.database.read() as session:
            uploaded = {name: at for _, at, name in session.execute(query.limit(limit))}
        found = self._find([Meeting], RecordRow.name.in_(uploaded))
        return [(entry, uploaded[entry.id]) for entry in reversed(found)]

    def spent_usd(self, span: Span) -> float:
        ours = exists().where(RunRow.id == CallRow.run_id, self._channels(own=False))
        with self._engine.database.read() as session:
            return spent(session, _within(CallRow.at, span), CallRow.settled.is_(True), ours)

    def cite(self, about: Entry[Record] | Origin) -> Cite:
        if isinstance(about, Origin):
            return Cite(id=about.id, label=f"{about.id} {clipped(about.title, 60)}", url=self._thread(about))
        outside = about.placed and about.placed.url
        return Cite(id=about.id, label=known_as(about), url=outside or self._thread(about.origin))

    def _thread(self, origin: Origin) -> str | None:
        if origin.run not in self._threads:
            with self._engine.database.read() as session:
                run = session.get_one(RunRow, origin.run)
            with suppress(Exception):  # If Slack gives no link, the id alone will do.
                self._threads[origin.run] = self._engine.frontend.link_to(run)
        return self._threads.get(origin.run)

    def _channels(self, own: bool) -> ColumnElement[bool]:
        return held_in([self._channel] if own else self._memory.readable)

    def _find(self, kinds: Sequence[type[R]], *where: ColumnElement[bool]) -> list[Entry[R]]:
        of_kind = RecordRow.kind.concat("").in_([kind.kind for kind in kinds])
        found: list[Entry[Any]] = self._memory.find(of_kind, *where)
        return found

    def _waiting(self, run_id: int, opened: Span | None = None) -> Waiting:
        with self._engine.view(run_id) as run:
            gates = {row: row.waits_since for row in run.records.values() if row.waits_since}
            gates = {row: since for row, since in gates.items() if opened is None or since in opened}
            card_views, unstarted = CardViews(run), run.row.state == "waiting"
            starter = (run.row.started_by,) * run.row.by_a_person
            waiting = Waiting(
                origin_of(run.row, run.subject.name, run.read(run.subject)),
                on=run.project.approvers or starter,
                since=min(gates.values(), default=run.row.started_at),
                cards=tuple(row.name for row in gates),
                conflicts=tuple(
                    row.name for row in gates if any(n.conflict for n in card_views.of(row).notes.values())
                ),
                stopped=len(
                    run.session.execute(stops(self._engine.routing).where(StepRow.run_id == run_id)).all()
                ),
                unstarted=unstarted,
            )
        # Whoever uploaded it may be a guest, or may have left.
        able = (user for user in waiting.on if self._engine.frontend.may_approve(user, self._channel))
        return replace(waiting, on=tuple(able))


def waits(routing: Routing, channels: Collection[str]) -> Select[int, float, int]:
    """Select each run that waits for a person, since when, and for how many things, longest first."""
    gates = select(RecordRow.run_id, RecordRow.waits_since.label("since")).where(RecordRow.waits_since > 0)
    unstarted = select(RunRow.id, RunRow.started_at).filter_by(state="waiting")
    each = union_all(gates, stops(routing), unstarted.where(recent(RunRow.started_at))).subquery()
    return (
        select(each.c.run_id, func.min(each.c.since).label("since"), func.count())
        .join(RunRow, RunRow.id == each.c.run_id)
        .where(held_in(channels))
        .group_by(each.c.run_id)
        .order_by("since", each.c.run_id)
    )


def stops(routing: Routing) -> Select[int, float]:
    """Select the stopped steps that wait for a person. A failed check or digest holds nothing up."""
    checkers = [name for name, agent in routing.agents.items() if isinstance(agent, Checker)]
    since = func.coalesce(StepRow.finished_at, RunRow.started_at)
    return (
        select(StepRow.run_id, since)
        .where(StepRow.state.in_(STOPPED), func.coalesce(StepRow.agent, "").not_in(checkers))
        .join(RunRow)
        .where(RunRow.state == "active", ~RunRow.occasion, ~is_dormant(), recent(since))
    )


def _within(moment: InstrumentedAttribute[Any], span: Span) -> ColumnElement[bool]:
    return (moment > span.start) & (moment <= span.end)


def recent(moment: ColumnElement[Any] | InstrumentedAttribute[Any]) -> ColumnElement[bool]:
    return moment > time.time() - GIVEN_UP


def still_open(kind: type[Record], owner: str | None = None) -> Select[int]:
    """Select the row ids of approved records that are in force, and not done in a tracker."""
    query = select(RecordRow.id).filter_by(kind=kind.kind, state="approved").where(*unsettled())
    return query.where(RecordRow.body["owner", "user"].as_string() == owner) if owner else query


TICKET_DONE = linked(LinkRow.target, BUILT_ON).where(PlaceRow.name == LinkRow.source, PlaceRow.done)


def unsettled() -> list[ColumnElement[bool]]:
    """Return the conditions for a record that is in force, and whose ticket is not done."""
    return [*is_in_force(), ~TICKET_DONE]
