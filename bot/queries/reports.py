"""Reads the standing reports' lines from a table, after making those again that a change has reached.

Channels that may read the same channels share their lines. The table can be made again from the records.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.metadata import version

from sqlalchemy import CompoundSelect, bindparam, delete, func, insert, select, union
from sqlalchemy.orm import Session, aliased

from agents.base import require_alive
from agents.interfaces.memory import REPLACING
from agents.interfaces.reports import Listed, ListName
from agents.records import short_hash
from agents.records.board import DOCUMENT_SIZE
from agents.records.plan import Plan
from agents.records.pull_request import PullRequest
from agents.records.task import Task
from agents.reports.gaps import utc_today
from agents.reports.lines import lines
from agents.reports.work import ONCE_APPROVED, ONCE_PLACED, on_record
from bot.engine.core import Engine
from bot.queries.memory import ProjectMemory
from bot.store import runs
from bot.store.database import batches
from bot.store.links import BUILT_ON
from bot.store.tables import LinkRow, PlaceRow, RecordRow, ReportedRunRow, ReportLineRow, RunRow

RUNS_IN_A_WRITE = 8
"""Few, as every other writer waits meanwhile."""
LINES_IN_A_FETCH = 100
KINDS = sorted({Task.kind, *(kind.kind for kind in ONCE_APPROVED + ONCE_PLACED)})
"""The kinds of record that a line can depend on."""


class ProjectReports:
    def __init__(self, engine: Engine, channel: str) -> None:
        self._engine, self._project = engine, engine.settings.project(channel)
        self._has = self._project.has
        self._memory = ProjectMemory(engine, channel)

    def listed(self, name: ListName) -> Listed:
        self.catch_up()
        line = ReportLineRow
        ours = line.scope == self._scope, line.list == name, line.since <= utc_today()
        counting = select(line.label, func.count()).where(*ours).group_by(line.rank, line.label)
        texts = (
            select(line.text)
            .where(*ours)
            .order_by(line.rank, line.label, line.held, line.run_id, line.record_id)
        )
        counts: defaultdict[str, int] = defaultdict(int)
        first, size = [], 0
        with self._engine.database.read() as session:
            for label, count in session.execute(counting.order_by(line.rank, line.label)):
                counts[label] += count
            with session.scalars(texts.execution_options(yield_per=LINES_IN_A_FETCH)) as found:
                for text in found:
                    # The lines of some lists are only counted, and have no text.
                    if not text or size > DOCUMENT_SIZE:
                        break
                    first.append(text)
                    size += len(text)
        return Listed(dict(counts), first)

    def catch_up(self) -> None:
        """Make the lines again for the runs that have changed. With none, it writes nothing."""
        for some in batches(self._changed_runs(), RUNS_IN_A_WRITE):
            require_alive(lambda: not self._engine.closing.is_set())
            # Another reader may be catching up too.
            if batch := self._changed_runs(some):
                with self._engine.database.write() as session:
                    self._make_again(session, batch)

    @cached_property
    def _scope(self) -> str:
        return short_hash(sorted(self._memory.readable))

    @cached_property
    def _rules(self) -> str:
        return short_hash(
            [_release(), self._has.repository, self._has.tracker, self._project.hosted_repositories]
        )

    def _changed_runs(self, among: Collection[int] | None = None) -> Sequence[int]:
        seen = ReportedRunRow
        current = select(seen.run_id).filter_by(scope=self._scope, rules=self._rules)
        current = current.where(seen.run_id == RunRow.id, seen.version == RunRow.version)
        query = select(RunRow.id).where(
            runs.held_in(self._memory.readable), ~runs.IS_BOARD, ~current.exists()
        )
        with self._engine.database.read() as session:
            return session.scalars(query if among is None else query.where(RunRow.id.in_(among))).all()

    def _make_again(self, session: Session, run_ids: Sequence[int]) -> None:
        """Replace the lines of these runs' records, and of all that they are or were linked to."""
        theirs = select(RecordRow.run_id, RecordRow.name).where(RecordRow.run_id.in_(run_ids))
        own = session.execute(theirs.where(RecordRow.kind.concat("").in_(KINDS))).all()
        seen = ReportedRunRow.scope == self._scope, ReportedRunRow.run_id.in_(run_ids)
        before = {
            name for names in session.scalars(select(ReportedRunRow.names).where(*seen)) for name in names
        }
        linked = linked_to(session, {*before, *(name for _, name in own)})
        reached = RecordRow.name.in_(linked)
        session.execute(
            delete(ReportLineRow).where(
                ReportLineRow.about.in_(linked), ReportLineRow.scope.concat("") == self._scope
            )
        )
        # This reads in a transaction of its own, which sees the same, as nobody else can write.
        if linked and (made := list(lines(on_record(self._memory.find(reached)), self._has))):
            order = select(RecordRow.name, RecordRow.id.label("record_id"), RecordRow.run_id, RunRow.held)
            places = {row.name: row._asdict() for row in session.execute(order.join(RunRow).where(reached))}
            rows = [{"scope": self._scope, **places[line.about], **vars(line)} for line in made]
            session.connection().execute(insert(ReportLineRow), rows)
        session.execute(delete(ReportedRunRow).where(*seen))
        for run_id, now in session.execute(select(RunRow.id, RunRow.version).where(RunRow.id.in_(run_ids))):
            names = sorted(set(_reachable(linked, [name for run, name in own if run == run_id])))
            session.add(
                ReportedRunRow(scope=self._scope, run_id=run_id, version=now, rules=self._rules, names=names)
            )


@cache
def _release() -> str:
    return version("countersign")


def linked_to(session: Session, names: Collection[str]) -> dict[str, set[str]]:
    """Return these records and all that they are linked to, however indirectly, each with its neighbours."""
    found: dict[str, set[str]] = {}
    while names:
        found |= {name: set() for name in names}
        pairs = session.execute(_neighbours(), {"names": list(names)}).all()
        for name, neighbour in pairs:
            found[name].add(neighbour)
        names = {neighbour for _, neighbour in pairs if neighbour not in found}
    return found


def _reachable(linked: Mapping[str, set[str]], names: Sequence[str]) -> Iterator[str]:
    left, passed = list(names), set(names)
    while left:
        yield (name := left.pop())
        left += linked[name] - passed
        passed |= linked[name]


@cache
def _neighbours() -> CompoundSelect[str, str]:
    """Return the query for each way in which `Work` gets from one record to another."""
    one, other = aliased(RecordRow), aliased(RecordRow)
    here, there = aliased(PlaceRow), aliased(PlaceRow)
    # As expressions, so that SQLite starts from the names.
    kind, other_kind = one.kind.concat(""), other.kind.concat("")
    pairs = select(one.name, other.name).where(
        one.name.in_(bindparam("names", expanding=True)), other_kind.in_(KINDS)
    )
    follows = LinkRow.relation.in_((BUILT_ON, "repeats", *REPLACING))
    shipping = (Task.kind, Plan.kind, PullRequest.kind)
    return union(
        pairs.where(follows, LinkRow.source == one.name, LinkRow.target == other.name),
        pairs.where(follows, LinkRow.target == one.name, LinkRow.source == other.name),
        pairs.where(kind.in_(shipping), other_kind.in_(shipping), one.run_id == other.run_id),
        pairs.where(here.name == one.name, here.lookup == there.lookup, there.name == other.name),
    )
