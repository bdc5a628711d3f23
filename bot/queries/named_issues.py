"""The issues that a pull request may name: only its own project's, and only those its channel may see."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agents.interfaces.memory import Memory
from agents.interfaces.tracker import Issue
from agents.reports.linked_ticket import OWN_PREFIXES
from bot.integrations.project import Integrations
from bot.integrations.tracker import home_of
from bot.settings import Project
from bot.store.backlog import filed_as


@dataclass(frozen=True)
class ProjectIssues:
    integrations: Integrations
    memory: Memory

    def key_of(self, name: str, repository: str) -> str | None:
        return key_in(self.integrations.project, name, repository)

    def read(self, key: str) -> Issue | None:
        assert self.integrations.database
        with self.integrations.database.read() as session:
            filed = filed_as(session, [key]).get(key.lower())
        if filed and not any(one.id in filed for one in self.memory.placed_as(key)):
            return None  # It quotes a meeting that this channel may not see.
        issue = self.integrations.tracker(home_of(key)).issue(key)
        return None if issue and issue.restricted else issue


def key_in(project: Project, name: str, repository: str) -> str | None:
    """Return the full key of an issue that a pull request names, or None if it is not the project's."""
    if "#" not in name:
        return name if home_of(name) == project.tracker_key else None
    home, _, number = name.partition("#")
    own = project.repositories.get(repository)
    wanted = project.repository_hosted_as(home or (own and own.hosted_as) or "")
    return f"{project.repositories[wanted].hosted_as}#{number}" if wanted else None


def project_keys(project: Project, names: Iterable[str], repository: str) -> list[str]:
    """Return those of the names that could be the project's, with each issue's key in full."""
    keys = (
        name if re.fullmatch(rf"({'|'.join(OWN_PREFIXES)})-\d+", name) else key_in(project, name, repository)
        for name in names
    )
    return list(filter(None, keys))
