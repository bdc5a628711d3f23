"""Looks a record up by any of its names, and follows its links from quote to merge."""

from agents.interfaces.memory import Entry
from agents.records import Record
from agents.reports.chain import Chain as Chain
from agents.reports.chain import trace
from agents.reports.lookup import named
from bot.queries.memory import ProjectMemory
from bot.settings import Project


def records_named(memory: ProjectMemory, project: Project, name: str) -> list[Entry[Record]]:
    """Return the records that an id, a ticket's key, an ADR's number or a pull request's number may mean."""
    return named(memory, name, project.hosted_repositories)


def chain_of(memory: ProjectMemory, *ids: str) -> Chain | None:
    """Return None if the memory's channel has none of these records."""
    entries = list(filter(None, map(memory.entry, ids)))
    return trace(memory, *entries) if entries else None
