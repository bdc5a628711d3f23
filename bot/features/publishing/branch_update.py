"""Brings a meeting's branch up to date. It is only ever added to, as people may have commits on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.knowledge.manual_edits import with_manual_edits
from bot.features.publishing import file_states
from bot.features.publishing.archive import TeamArchive
from bot.features.publishing.file_states import GONE, Copy, Tree, Wish
from bot.integrations.git.mirror import Entry


def _changed(before: Tree, after: Tree) -> set[str]:
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}


def offered_by(archive: TeamArchive, commit: str) -> set[str]:
    """The paths that merging this would change."""
    mirror = archive.mirror
    at_fork, there = mirror.entries(mirror.fork(archive.base.commit, commit)), mirror.entries(commit)
    return _changed(at_fork, there) & _changed(archive.tree, there)


@dataclass
class Update:
    """The next commit on a branch."""

    archive: TeamArchive
    tip: str
    wishes: Sequence[Wish]
    merged: dict[str, Copy]
    granted: list[Wish] = field(default_factory=list)
    left: list[Wish] = field(default_factory=list)
    """Those whose files people have edited on the branch."""

    def __post_init__(self) -> None:
        mirror, default = self.archive.mirror, self.archive.tree
        at_fork = mirror.entries(mirror.fork(self.archive.base.commit, self.tip))
        self._there = mirror.entries(self.tip)
        self._ahead = _changed(at_fork, self._there) & _changed(default, self._there)
        self._behind = _changed(at_fork, default)
        self._files: dict[str, str | Entry | None] = {}
        on_branch = file_states.copies(mirror, self._there, [wish.row for wish in self.wishes])
        for wish in self.wishes:
            paths = {wish.path, wish.row.sent_as or wish.path}
            if not (wish.new or paths & self._ahead & self._behind):
                continue
            copy = on_branch.get(wish.row.name)
            theirs = copy if copy and copy.path in self._ahead else None
            if (
                theirs
                and wish.gist != GONE
                and not (theirs.page and theirs.page.wording == theirs.page.checksum)
            ):
                self.left.append(wish)
                continue
            self.granted.append(wish)
            self._files |= {path: default.get(path) for path in paths}
            if wish.difference:
                self._files[wish.path] = self._text(wish, theirs)

    def _text(self, wish: Wish, theirs: Copy | None) -> str | None:
        if wish.text is None or wish.gist == GONE:
            return wish.text  # A deprecated ADR is already people's own file, with another status.
        merged = self.merged.get(wish.row.name)
        replaced = (theirs, merged if not theirs or wish.path in self._behind else None)
        return with_manual_edits(wish.text, [copy.page for copy in replaced if copy and copy.page])

    def commit(self, message: str) -> str:
        """It merges the default branch rather than conflict with it, unless people have to settle that."""
        mirror, files = self.archive.mirror, self._files
        if files.keys() & self._behind and self._ahead & self._behind <= files.keys():
            ahead = {path: self._there.get(path) for path in self._ahead}
            return mirror.commit_files(self.tip, ahead | files, message, merging=self.archive.base.commit)
        return mirror.commit_files(self.tip, files, message) if files else self.tip
