"""Implements `Builds` for one step. Its cost follows the files asked about, and not the project's age."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from sqlalchemy import select

from agents.code.followed_tests import NamedTest
from agents.interfaces.builds import LinkedTest
from agents.interfaces.memory import Entry
from agents.records.item import Item
from agents.records.requirement import Requirement
from bot.engine.context import StepContext
from bot.features.builds.merges import Merges
from bot.queries.builds import present_form
from bot.queries.memory import ProjectMemory
from bot.store.database import batches
from bot.store.links import LinkGraph
from bot.store.tables import BuiltFileRow, LinkedTestRow, RecordRow

R = TypeVar("R", BuiltFileRow, LinkedTestRow)


class ProjectBuilds:
    def __init__(self, ctx: StepContext) -> None:
        self._ctx, self._database = ctx, ctx.engine.database

    def linked_tests(self, repository: str, paths: Collection[str]) -> Sequence[LinkedTest]:
        rows = [row for row in self._rows(LinkedTestRow, repository, paths) if row.removed_by is None]
        in_force = self._in_force({row.record for row in rows})
        linked = {
            (row.path, row.name, entry.id): LinkedTest(NamedTest(row.path, row.name), entry)
            for row in rows
            if (entry := in_force.get(row.record)) and isinstance(entry.record, Requirement)
        }
        return [linked[key] for key in sorted(linked)]

    def built_in(self, repository: str, paths: Collection[str], limit: int) -> Sequence[Entry[Item]]:
        rows = self._rows(BuiltFileRow, repository, paths)
        sharing, scores = Counter(row.path for row in rows), defaultdict[str, float](float)
        for row in rows:
            scores[row.record] += 1 / sharing[row.path]  # A changelog says little about any one record.
        # Twice as many are read, as some will have been reversed.
        best = sorted(scores, key=lambda name: (scores[name], name), reverse=True)[: 2 * limit]
        in_force = self._in_force(best)
        return [in_force[name] for name in best if name in in_force][:limit]

    def _rows(self, table: type[R], repository: str, paths: Collection[str]) -> list[R]:
        merges = Merges(self._ctx.engine, self._ctx.integrations, repository)
        for pull in merges.unexamined():
            merges.examine(pull)
        query = select(table).filter_by(repo=merges.repo)
        with self._database.read() as session:
            return [
                row
                for some in batches(list(paths))
                for row in session.scalars(query.where(table.path.in_(some)))
            ]

    def _in_force(self, names: Collection[str]) -> dict[str, Entry[Item]]:
        """Return for each of these records the one in force that it now is, if the step may see that."""
        if not names:
            return {}
        with self._database.read() as session:
            graph = LinkGraph(session)
            now = {name: present_form(graph, name) for name in names}
        found: list[Entry[Any]] = self._ctx.use(ProjectMemory).find(RecordRow.name.in_({*now.values()}))
        standing = {one.id: one for one in found if one.state == "approved" and one.current}
        return {name: standing[now[name]] for name in names if now[name] in standing}
