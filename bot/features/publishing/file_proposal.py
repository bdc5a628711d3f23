"""Proposes a change to one file, on a branch of its own.

The branch's name serves as the marker. Each part looks before it acts, so that doing it all again
completes an attempt that was cut short, or brings the pull request up to date.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agents.base import Failure, require_alive
from agents.records.adr_mark import AdrMark
from agents.records.diagram import DiagramChange
from bot.integrations.errors import repeatable
from bot.integrations.forge import Forge, Pull, PullText
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations

Proposed = TypeVar("Proposed", AdrMark, DiagramChange)


@dataclass(frozen=True)
class FileEdit:
    change: Callable[[str], str]
    """Makes the new text from that on the default branch, which is empty if there is none."""
    message: str
    pull: PullText


class FileProposal(ABC, Generic[Proposed]):
    action = "pushes a branch, with a pull request if the repository is on GitHub"
    timeout = float(TIMEOUT)
    conclusive = True

    @abstractmethod
    def edit(self, integrations: Integrations, record: Proposed) -> FileEdit:
        """Return the change to make, or raise Failure if it may not be sent."""

    def apply(self, integrations: Integrations, record: Proposed, marker: str) -> str:
        edit = self.edit(integrations, record)
        repository, forge = integrations.repository(record.repository), integrations.forge(record.repository)
        branch, pull = _latest(forge, record.branch)
        if pull and pull.state == "closed":
            raise Failure(f"{pull.url} has been closed, so nothing was pushed. Reopen it, then retry.")
        base = repository.latest()
        now = repository.read(base.commit, record.path) or ""
        if (text := edit.change(now)) == now:
            return pull.url if pull and pull.number else f"already on {base.branch} of {record.repository}"
        require_alive(integrations.alive)
        there = repository.mirror.remote_head(branch)
        if there is None or repository.read(there, record.path) != text:
            commit = repository.mirror.commit_files(base.commit, {record.path: text}, edit.message)
            repository.mirror.push(commit, branch, base)
        unmerged = pull if pull and pull.state == "open" else None
        return forge.propose(branch, base.branch, edit.pull, unmerged).url

    def find(self, integrations: Integrations, record: Proposed, marker: str) -> str | None:
        arrived = integrations.forge(record.repository).find_pull(record.branch)
        return self.update(integrations, record, marker) if arrived else None

    def update(self, integrations: Integrations, record: Proposed, receipt: str) -> str:
        with repeatable():
            return self.apply(integrations, record, record.branch)


def _latest(forge: Forge, first: str) -> tuple[str, Pull | None]:
    """Return the branch to push and the last pull request. After a merge, a change gets a new branch."""
    branch, last = first, None
    while pull := forge.find_pull(branch):
        if pull.state != "merged":
            return branch, pull
        branch, last = f"{first}-after-{pull.number}", pull
    return branch, last
