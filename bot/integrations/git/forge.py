"""A repository in a folder on this machine, as a forge. A pushed branch stands for a pull request."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agents.base import Failure
from bot.integrations.forge import OUR_BRANCHES, Pull, PullText
from bot.integrations.git.mirror import Mirror, Remote


@dataclass(frozen=True)
class LocalForge:
    path: Path
    mirror: Callable[[], Mirror]

    def remote(self) -> Remote:
        return Remote(str(self.path))

    def is_private(self) -> bool:
        return True

    def find_pull(self, branch: str) -> Pull | None:
        """A branch counts as open for as long as it exists."""
        head = self.mirror().remote_head(branch)
        return Pull(0, f"branch {branch} in {self.path}", "open", head, "") if head else None

    def propose(self, branch: str, into: str, text: PullText, pull: Pull | None, label: bool = True) -> Pull:
        """The push has done all that can be done: a folder has nowhere to keep the words."""
        if not (pushed := self.find_pull(branch)):
            raise Failure(f"{branch} is not in {self.path}.")
        return pushed

    def proposed_paths(self) -> set[str]:
        mirror = self.mirror()
        ours = (head for head in mirror.heads().branches.items() if head[0].startswith(OUR_BRANCHES))
        return {path for branch, commit in ours for path in mirror.entries(mirror.tip(branch, commit))}
