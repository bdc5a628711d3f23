"""Implements `Builds` for one step. Its cost follows the files asked about, and not the project's age."""

from collections.abc import Collection, Sequence

from agents.interfaces.builds import LinkedTest
from agents.interfaces.memory import Entry
from agents.records.item import Item
from bot.engine.context import StepContext
from bot.features.builds.merges import Merges
from bot.queries.built_files import BuiltFiles
from bot.queries.memory import ProjectMemory


class ProjectBuilds:
    def __init__(self, ctx: StepContext) -> None:
        self._ctx = ctx

    def linked_tests(self, repository: str, paths: Collection[str]) -> Sequence[LinkedTest]:
        return self._up_to_date(repository).linked_tests(paths)

    def built_in(self, repository: str, paths: Collection[str], limit: int) -> Sequence[Entry[Item]]:
        return self._up_to_date(repository).built_in(paths, limit)

    def _up_to_date(self, repository: str) -> BuiltFiles:
        ctx = self._ctx
        merges = Merges(ctx.engine, ctx.integrations, repository)
        for pull in merges.unexamined():
            merges.examine(pull)
        return BuiltFiles(ctx.engine.database, ctx.use(ProjectMemory), ctx.integrations.project, repository)
