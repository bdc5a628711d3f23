"""One project, as far as one viewer may see it."""

from collections.abc import Sequence
from functools import cached_property

from agents.interfaces.lookup_results import Summary
from agents.records import Occasion
from agents.reports.work import AnyEntry
from agents.text import clipped
from agents.tools import Misuse
from bot.engine.core import Engine
from bot.queries.chains import records_named
from bot.queries.documents import ProjectDocuments
from bot.queries.indexing import is_searched
from bot.queries.lookup.summaries import summaries
from bot.queries.memory import ProjectMemory, ViewerMemory
from bot.queries.team_work import TeamWork


class ProjectView:
    def __init__(
        self, engine: Engine, name: str, own: Sequence[str], readable: Sequence[str], for_guest: bool
    ) -> None:
        """The viewer sees all that their `own` channels hold, and what is approved in the `readable`."""
        self.engine, self.name, self.own, self.readable = engine, name, own, readable
        self.project, self._for_guest = engine.settings.project(own[0]), for_guest
        self.memory: ProjectMemory = ViewerMemory(engine, own, readable)

    @cached_property
    def documents(self) -> ProjectDocuments:
        return ProjectDocuments(self.engine, self._without_guests or self.own[0], not self._without_guests)

    @cached_property
    def team_work(self) -> TeamWork | None:
        """People's own issues and pull requests. None unless one of the viewer's channels would show them."""
        return TeamWork(self.engine, self._without_guests) if self._without_guests else None

    def named(self, name: str) -> list[AnyEntry]:
        return list(filter(is_record, records_named(self.memory, self.project, name)))

    def summaries(self, entries: Sequence[AnyEntry], in_full: bool = False) -> list[Summary]:
        """Return the entries as plain data, with no links to Slack. `in_full` adds their details."""
        return summaries(self.engine, self.memory, self.name, entries, in_full)

    @cached_property
    def _without_guests(self) -> str | None:
        channels = () if self._for_guest else self.own
        return next((one for one in channels if not self.engine.frontend.has_guests(one)), None)


def is_record(entry: AnyEntry) -> bool:
    """Return False for questions to the bot, answers and reports, which only repeat other words."""
    return is_searched(entry) and not isinstance(entry.record, Occasion)


def within(views: Sequence[ProjectView], name: str) -> Sequence[ProjectView]:
    """Return the project of this name, or with no name, all. Raise Misuse if the viewer has no such one."""
    if not (wanted := name.strip().lstrip("#").casefold()):
        return views
    if found := [view for view in views if view.name.lstrip("#").casefold() == wanted]:
        return found
    known = f" You can see {', '.join(view.name for view in views)}." if views else ""
    raise Misuse(f"There is no project “{clipped(name, 80)}” here.{known}")
