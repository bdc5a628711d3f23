"""The project's records as one channel may see them. Agents, reports and `why` all read through this.

An unapproved record is its own channel's alone. An approved one is seen wherever `privacy` allows.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from agents.base import Checker
from agents.interfaces.memory import Entry, Origin, R, named_outside_slack
from agents.records import Record
from agents.records.bulletin import Bulletin
from agents.records.meeting import Meeting
from bot.engine import privacy, waiting
from bot.engine.core import Engine
from bot.engine.routing import ALONE
from bot.engine.sharing import shared
from bot.queries.entries import entries
from bot.store import runs, similarity
from bot.store.links import DRAWS_ON
from bot.store.tables import LegRow, LinkRow, PlaceRow, RecordRow, RunRow, StepRow

IS_TRIAL = LegRow.trigger.startswith(ALONE)
"""One agent was run by hand."""


class ProjectMemory:
    def __init__(
        self,
        engine: Engine,
        channel: str,
        run: RunRow | None = None,
        step: StepRow | None = None,
        outward: bool = False,
    ) -> None:
        """`outward` is for work that goes to a repository: a private channel's own records are left out."""
        self._outward = outward
        self._engine, self._channel, self._run, self._step = engine, channel, run, step

    @cached_property
    def readable(self) -> Collection[str]:
        readable = privacy.readable_in(self._engine, self._channel)
        if self._outward and privacy.is_private(self._engine, self._channel):
            return [channel for channel in readable if channel != self._channel]
        return readable

    def approved(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        found = self._all("approved", kinds, RecordRow.reviews.any(verdict="approved"))
        known: list[Entry[Any]] = [*self._engine.shelf, *found]
        return [entry for entry in known if entry.state == "approved" and isinstance(entry.record, kinds)]

    def pending(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        this = self._run
        others = [RunRow.channel == self._channel, RunRow.state != "waiting"]
        if this:
            self._wait_for_earlier(this)
            others += [RunRow.id != this.id, _before(this) | RunRow.id.in_(self._checked_before(this))]
        trials = select(LegRow.run_id).where(IS_TRIAL)
        undecided = RecordRow.state.in_(("open", "checking"))
        found: Sequence[Entry[Any]] = self.find(_of(kinds), undecided, RunRow.id.not_in(trials), *others)
        drafts = (one for one in found if one.state == "draft" and not one.record.set_aside)
        return [draft for draft in drafts if self._engine.frontend.can_decide(draft.origin.run)]

    def unrejected(self, kind: type[R], among: Sequence[Origin]) -> Sequence[Entry[R]]:
        theirs = RecordRow.run_id.in_([origin.run for origin in among])
        found: Sequence[Entry[Any]] = self.find(_of([kind]), theirs)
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
        found: Sequence[Entry[Any]] = self.find(_of([kind]), drawing, ~trial.exists())
        return found

    def is_own(self, origin: Origin) -> bool:
        return origin.channel == self._channel

    def placed(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        found: Sequence[Entry[Any]] = self._all("placed", kinds, RecordRow.name.in_(select(PlaceRow.name)))
        return found

    def placed_as(self, key: str) -> Sequence[Entry[Record]]:
        return self.find(RecordRow.name.in_(select(PlaceRow.name).filter_by(lookup=key.lower())))

    def nearest(
        self, texts: Sequence[str], among: Sequence[Entry[R]], limit: int
    ) -> Sequence[Sequence[tuple[Entry[R], float]]]:
        known = [(entry.id if entry.ref.hash else None, entry.record.card().text) for entry in among]
        model = self._engine.settings.config.similarity_model
        ranked = similarity.nearest(self._engine.database, model, texts, known, limit)
        return [[(among[position], score) for position, score in best] for best in ranked]

    def name_of(self, user: str) -> str:
        return named_outside_slack(user) or self._engine.frontend.name_of(user)

    def find(self, *where: ColumnElement[bool]) -> list[Entry[Record]]:
        # As an expression, or SQLite starts from the channel's index and visits every run for one record.
        visible = RunRow.channel.concat("").in_(self.readable)
        where += (visible, RecordRow.state.not_in(("retired", "aside")))
        # A digest or an answer repeats its channel's unapproved words, and approving it publishes nothing.
        bulletins = [name for name, kind in self._engine.routing.kinds.items() if issubclass(kind, Bulletin)]
        where += (RecordRow.kind.not_in(bulletins) | (RunRow.channel == self._channel),)
        with self._engine.database.read() as session:
            return entries(session, self._engine.routing, self._channel, where)

    def _all(
        self, which: str, kinds: Sequence[type[Record]], where: ColumnElement[bool]
    ) -> Sequence[Entry[Record]]:
        """A board's reports each ask for the whole project, at the same moment, and so share one read."""
        read, database = partial(self.find, _of(kinds), where), self._engine.database
        if not (self._run and (self._run.origin or "").startswith(runs.BOARD)):
            return read()
        with database.read() as session:
            changes = runs.all_changes(session)
        return shared((database, self._channel, tuple(self.readable), changes, which, tuple(kinds)), read)

    def _steps_of(self, checking: bool) -> ColumnElement[bool]:
        agents = self._engine.routing.agents
        return StepRow.agent.in_([name for name in agents if isinstance(agents[name], Checker) == checking])

    def _checked_before(self, this: RunRow) -> Select[int]:
        """Runs whose checks may not have seen this one's drafts, as when it was resumed or retried."""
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


def _of(kinds: Sequence[type[Record]]) -> ColumnElement[bool]:
    return RecordRow.kind.in_([kind.kind for kind in kinds])


def _before(run: RunRow) -> ColumnElement[bool]:
    return (RunRow.held < run.held) | ((RunRow.held == run.held) & (RunRow.id < run.id))
