"""Finds the decisions and requirements in force that are tied to some files of a repository."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import String, cast, or_, select

from agents.code.followed_tests import NamedTest
from agents.interfaces.builds import LinkedTest
from agents.interfaces.memory import Entry
from agents.records.code_reading import CodeNote, CodeReading
from agents.records.item import Item
from agents.records.requirement import Requirement
from agents.records.ticket import CodeFile
from bot.queries.builds import present_form
from bot.queries.memory import ProjectMemory
from bot.settings import Project
from bot.store import runs
from bot.store.database import Database, batches
from bot.store.links import BUILT_ON, LinkGraph
from bot.store.tables import BuiltFileRow, LinkedTestRow, LinkRow, RecordRow, RunRow

R = TypeVar("R", BuiltFileRow, LinkedTestRow)


@dataclass(frozen=True)
class BuiltFiles:
    """One repository's files, as far as the poll has read its merges and `memory` may see their records."""

    database: Database
    memory: ProjectMemory
    project: Project
    repository: str

    def linked_tests(self, paths: Collection[str]) -> Sequence[LinkedTest]:
        """Return the tests in these files that belong to a requirement."""
        rows = [row for row in self._rows(LinkedTestRow, paths) if row.removed_by is None]
        in_force = self._in_force({row.record for row in rows})
        linked = {
            (row.path, row.name, entry.id): LinkedTest(NamedTest(row.path, row.name), entry)
            for row in rows
            if (entry := in_force.get(row.record)) and isinstance(entry.record, Requirement)
        }
        return [linked[key] for key in sorted(linked)]

    def built_in(self, paths: Collection[str], limit: int) -> Sequence[Entry[Item]]:
        """Return the records for which merged pull requests changed these files, the most first."""
        return self._best([(row.record, row.path) for row in self._rows(BuiltFileRow, paths)], limit)

    def planned_in(self, paths: Collection[str], limit: int) -> Sequence[Entry[Item]]:
        """Return the requirements whose tickets name these files, the most first."""
        prefix = f"{self.repository}/" * (len(self.project.repositories) > 1)
        labels = {prefix + path for path in paths}
        # The databases escape other characters in JSON differently, so only these narrow the search.
        parts = {max(re.findall(r"(?a)[\w./-]*", path), key=len) for path in paths}
        files = RecordRow.body["files"]
        notes = select(RecordRow.body["source"].as_string(), RecordRow.body["about"]["id"].as_string(), files)
        notes = notes.join(RunRow).where(
            RecordRow.kind.in_((CodeNote.kind, CodeReading.kind)),
            RecordRow.state.not_in(("rejected", "retired")),
            runs.held_in(self.memory.readable),
            or_(False, *(cast(files, String).contains(part, autoescape=True) for part in sorted(parts))),
        )
        ties = []
        with self.database.read() as session:
            for source, ticket, named in session.execute(notes):
                its_source = select(LinkRow.target).join(RecordRow).where(RecordRow.state != "rejected")
                its_source = its_source.where(LinkRow.source == ticket, LinkRow.relation == BUILT_ON)
                if source := source or session.scalar(its_source):
                    ties += [(source, file.label) for file in map(CodeFile.model_validate, named)]
        return self._best([tie for tie in ties if tie[1] in labels], limit)

    def _best(self, ties: Sequence[tuple[str, str]], limit: int) -> list[Entry[Item]]:
        """Rank the records among pairs of a record and a file."""
        sharing, scores = Counter(path for _, path in ties), defaultdict[str, float](float)
        for record, path in ties:
            scores[record] += 1 / sharing[path]  # A changelog says little about any one record.
        # Twice as many are read, as some will have been reversed.
        best = sorted(scores, key=lambda name: (scores[name], name), reverse=True)[: 2 * limit]
        in_force = self._in_force(best)
        return [in_force[name] for name in best if name in in_force][:limit]

    def _rows(self, table: type[R], paths: Collection[str]) -> list[R]:
        repo = (self.project.repositories[self.repository].hosted_as or "").lower()
        query = select(table).filter_by(repo=repo)
        with self.database.read() as session:
            return [
                row
                for some in batches(list(paths))
                for row in session.scalars(query.where(table.path.in_(some)))
            ]

    def _in_force(self, names: Collection[str]) -> dict[str, Entry[Item]]:
        """Return for each of these records the one in force that it now is, if that may be seen."""
        if not names:
            return {}
        with self.database.read() as session:
            graph = LinkGraph(session)
            now = {name: present_form(graph, name) for name in names}
        found: list[Entry[Any]] = self.memory.find(RecordRow.name.in_({*now.values()}))
        standing = {one.id: one for one in found if one.state == "approved" and one.current}
        return {name: standing[now[name]] for name in names if now[name] in standing}
