"""The project's records as one channel may see them. Agents, reports and `why` all read through this.

An unapproved record is its own channel's alone. An approved one is seen wherever `privacy` allows.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, select

from agents.base import Checker
from agents.interfaces.memory import Entry, Origin, R, named_outside_slack
from agents.records import Record
from agents.records.bulletin import Bulletin
from agents.records.item import Item
from agents.records.meeting import Meeting
from bot.engine import privacy, waiting
from bot.engine.core import Engine
from bot.queries.entries import entries
from bot.queries.entry_pulls import with_pulls
from bot.routing import ALONE
from bot.store import runs
from bot.store.links import DRAWS_ON, is_in_force
from bot.store.similarity import Known, Similarity
from bot.store.tables import LegRow, LinkRow, PlaceRow, RecordRow, ReviewRow, RunRow, StepRow

IS_TRIAL = LegRow.trigger.startswith(ALONE)
"""One agent was run by hand."""
_LAST_VERDICT = (
    select(ReviewRow.verdict).where(ReviewRow.record_id == RecordRow.id).order_by(ReviewRow.id.desc())
)
IS_APPROVED = (RecordRow.state == "approved") | (
    _LAST_VERDICT.limit(1).correlate(RecordRow).scalar_subquery() == "approved"
)
"""Also while a later edit waits for its own approval."""


class ProjectMemory:
    def __init__(
        self,
        engine: Engine,
        channel: str,
        run: RunRow | None = None,
        step: StepRow | None = None,
        outward: bool = False,
    ) -> None:
        """Bind it to a channel.

        `outward` is for work that goes to a repository, and leaves out a private channel's own records.
        """
        self._outward = outward
        self._engine, self._channel, self._run, self._step = engine, channel, run, step
        self.project = engine.settings.project(channel)
        self.own: Collection[str] = (channel,)
        """The channels whose drafts are shown too."""

    @cached_property
    def readable(self) -> Collection[str]:
        readable = privacy.readable_in(self._engine, self._channel)
        if self._outward and privacy.is_private(self._engine, self._channel):
            return [channel for channel in readable if channel != self._channel]
        return readable

    def approved(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        found: list[Entry[Any]] = self.find(_of(kinds), IS_APPROVED)
        return [*self._approved_files(kinds), *found]

    def pending(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        found: Sequence[Entry[Any]] = self.find(self._is_pending(kinds))
        return found

    def in_force(self, approved: Sequence[type[R]], pending: Sequence[type[R]]) -> Sequence[Entry[R]]:
        found: list[Entry[Any]] = self.find(*self._in_force_conditions(approved, pending))
        return [*self._files_in_force(approved), *found]

    def in_force_near(
        self, texts: Sequence[str], limit: int, approved: Sequence[type[R]], pending: Sequence[type[R]]
    ) -> Sequence[Entry[R]]:
        where = self._in_force_conditions(approved, pending)
        among = select(RecordRow.name).join(RunRow).where(*where, *self._visible)
        found: list[Entry[Any]] = self.find(self._similarity.shortlist(texts, among, limit), *where[1:])
        return [*self._files_in_force(approved), *found]

    def imported_near(self, texts: Sequence[str], limit: int, kinds: Sequence[type[R]]) -> Sequence[Entry[R]]:
        # Their rows are all minor, so this goes by what the drafter made of them.
        main = func.coalesce(RecordRow.body["weight"].as_string(), "key") == "key"
        where = [_of(kinds), RecordRow.state == "open", runs.held_in([self._channel]), main]
        among = select(RecordRow.name).join(RunRow).where(*where, runs.is_dormant(), *is_in_force())
        found: Sequence[Entry[Any]] = self.find(self._similarity.shortlist(texts, among, limit))
        return found

    def statements(self, *kinds: type[Item]) -> dict[str, str]:
        """Return the texts, by id, of the approved records that are in force and have no edit waiting."""
        query = select(RecordRow.name, RecordRow.body["text"].as_string()).join(RunRow)
        query = query.where(_of(kinds), RecordRow.state == "approved", *is_in_force(), *self._visible)
        with self._engine.database.read() as session:
            return dict(session.execute(query.order_by(RunRow.held, RunRow.id, RecordRow.id)).all())

    def unrejected(self, kind: type[R], among: Sequence[Origin]) -> Sequence[Entry[R]]:
        theirs = RecordRow.run_id.in_([origin.run for origin in among])
        found: Sequence[Entry[Any]] = self.find(_of([kind], indexed=False), theirs)
        live = self._engine.frontend.can_decide
        return [
            one for one in found if one.state == "approved" or (one.state == "draft" and live(one.origin.run))
        ]

    def take_turn(self, agent: str) -> None:
        if this := self._run:
            ours = select(func.max(StepRow.id)).filter_by(run_id=this.id, agent=agent).correlate(None)
            self._wait_for(StepRow.agent == agent, StepRow.id < ours.scalar_subquery(), RunRow.id != this.id)

    def of_run(self, run: int) -> Sequence[Entry[Record]]:
        return self.find(RecordRow.run_id == run)

    def entry(self, id: str) -> Entry[Record] | None:
        return next(iter(self.find(RecordRow.name == id)), None)

    def drawing_on(self, id: str, kind: type[R]) -> Sequence[Entry[R]]:
        drawing = RecordRow.name.in_(select(LinkRow.source).filter_by(relation=DRAWS_ON, target=id))
        trial = select(LegRow.id).where(LegRow.id == RecordRow.leg_id, IS_TRIAL)
        found: Sequence[Entry[Any]] = self.find(_of([kind], indexed=False), drawing, ~trial.exists())
        return found

    def is_own(self, origin: Origin) -> bool:
        return origin.channel in self.own

    def placed(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        found: Sequence[Entry[Any]] = self.find(_of(kinds), RecordRow.name.in_(select(PlaceRow.name)))
        return found

    def placed_as(self, key: str) -> Sequence[Entry[Record]]:
        return self.find(RecordRow.name.in_(select(PlaceRow.name).filter_by(lookup=key.lower())))

    def nearest(
        self, texts: Sequence[str], among: Sequence[Entry[R]], limit: int
    ) -> Sequence[Sequence[tuple[Entry[R], float]]]:
        ranked = self._similarity.nearest(
            texts, [Known(one.record.card().text, one.ref) for one in among], limit
        )
        return [[(among[position], score) for position, score in best] for best in ranked]

    def name_of(self, user: str) -> str:
        return named_outside_slack(user) or self._engine.frontend.name_of(user)

    def find(self, *where: ColumnElement[bool]) -> list[Entry[Record]]:
        """Return the records that meet the conditions and that this channel may see."""
        where += self._visible
        with self._engine.database.read() as session:
            found = entries(session, self._engine.routing, self.own, where)
            return with_pulls(session, self.project, found)

    @cached_property
    def _visible(self) -> tuple[ColumnElement[bool], ...]:
        # A digest or an answer repeats its channel's unapproved words, and approving it publishes nothing.
        bulletins = [name for name, kind in self._engine.routing.kinds.items() if issubclass(kind, Bulletin)]
        return (
            runs.held_in(self.readable),
            RecordRow.state.not_in(("retired", "aside")),
            RecordRow.kind.not_in(bulletins) | runs.held_in(self.own),
        )

    @cached_property
    def _similarity(self) -> Similarity:
        return Similarity(self._engine.database, self._engine.settings.config.similarity_model)

    def _approved_files(self, kinds: Sequence[type[R]]) -> list[Entry[R]]:
        files: Sequence[Entry[Any]] = self._engine.file_records
        return [one for one in files if one.state == "approved" and isinstance(one.record, tuple(kinds))]

    def _files_in_force(self, kinds: Sequence[type[R]]) -> list[Entry[R]]:
        return [one for one in self._approved_files(kinds) if one.current and not one.closed]

    def _in_force_conditions(
        self, approved: Sequence[type[Record]], pending: Sequence[type[Record]]
    ) -> list[ColumnElement[bool]]:
        """Return the conditions for `in_force`. The first only narrows the search to an index of kinds."""
        others = [RecordRow.run_id != self._run.id] if self._run else []
        wanted = (_of(approved, indexed=False) & IS_APPROVED) | self._is_pending(pending, indexed=False)
        return [_of([*approved, *pending]), *is_in_force(), *others, wanted]

    def _is_pending(self, kinds: Sequence[type[Record]], indexed: bool = True) -> ColumnElement[bool]:
        """Return the condition for `pending`, once the earlier meetings have been drafted."""
        theirs = [runs.held_in([self._channel]), RunRow.state != "waiting"]
        theirs.append(RunRow.id.not_in(select(LegRow.run_id).where(IS_TRIAL)))
        if this := self._run:
            self._wait_for_earlier(this)
            theirs += [RunRow.id != this.id, _before(this) | RunRow.id.in_(self._checked_before(this))]
        undecided = RecordRow.state.in_(("open", "checking")) & (RecordRow.weight == "key")
        with self._engine.database.read() as session:
            drafted = session.scalars(select(RecordRow.run_id).where(_of(kinds), undecided).distinct()).all()
        unattended = [run for run in drafted if not self._engine.frontend.can_decide(run)]
        never_approved = ~RecordRow.reviews.any(verdict="approved")
        shown = func.coalesce(RecordRow.body["set_aside"].as_string(), "") == ""
        return and_(
            _of(kinds, indexed), undecided, *theirs, RunRow.id.not_in(unattended), never_approved, shown
        )

    def _steps_of(self, checking: bool) -> ColumnElement[bool]:
        agents = self._engine.routing.agents
        return StepRow.agent.in_([name for name in agents if isinstance(agents[name], Checker) == checking])

    def _checked_before(self, this: RunRow) -> Select[int]:
        """Select the runs whose checks may have missed this one's drafts, as when it was retried."""
        drafting = (StepRow.run_id == this.id) & self._steps_of(checking=False)
        began = select(func.coalesce(func.max(StepRow.started_at), this.started_at)).where(drafting)
        blind = StepRow.started_at < began.correlate(None).scalar_subquery()
        return select(StepRow.run_id).where(self._steps_of(checking=True), blind | waiting.gave_up_waiting())

    def _wait_for_earlier(self, this: RunRow) -> None:
        self._wait_for(self._steps_of(checking=False), _before(this))

    def _wait_for(self, *steps: ColumnElement[bool]) -> None:
        """Requeue this step if any of these steps of the channel's meetings is still working."""
        if self._step:
            meetings = LegRow.trigger.in_(self._engine.routing.beginnings(Meeting))
            waiting.wait_for_steps(
                self._engine, self._step, meetings, RunRow.channel == self._channel, *steps
            )


class ViewerMemory(ProjectMemory):
    """The records as one person may see them, through all of their channels in a project."""

    def __init__(self, engine: Engine, own: Sequence[str], readable: Collection[str]) -> None:
        super().__init__(engine, own[0])
        self.own, self.readable = own, readable


def _of(kinds: Sequence[type[Record]], indexed: bool = True) -> ColumnElement[bool]:
    """Return a condition on the kind. Unless it is `indexed`, SQLite starts from some narrower one."""
    return (RecordRow.kind if indexed else RecordRow.kind.concat("")).in_([kind.kind for kind in kinds])


def _before(run: RunRow) -> ColumnElement[bool]:
    return (RunRow.held < run.held) | ((RunRow.held == run.held) & (RunRow.id < run.id))
