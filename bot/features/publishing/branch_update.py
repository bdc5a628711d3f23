"""Brings a meeting's branch up to date. It is only ever added to, as people may have commits on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.code.adr_status import with_status
from agents.knowledge.manual_edits import with_manual_edits
from agents.knowledge.page_reader import Page, parse
from bot.features.publishing import file_states
from bot.features.publishing.archive import TeamArchive
from bot.features.publishing.file_states import GONE, FileVersion, Target
from bot.features.publishing.superseded import Mark, markable
from bot.integrations.git.mirror import Entry


def offered_by(archive: TeamArchive, commit: str) -> set[str]:
    """Return the paths that merging this commit would change."""
    mirror, base = archive.mirror, archive.base.commit
    fork = mirror.fork(base, commit)
    since_fork = mirror.changed_paths(fork, commit)
    return since_fork if fork == base else since_fork & mirror.changed_paths(base, commit)


@dataclass
class BranchUpdate:
    """The next commit on a branch."""

    archive: TeamArchive
    meeting: str
    tip: str
    targets: Sequence[Target]
    merged: dict[str, FileVersion]
    marks: Sequence[Mark]
    applied: list[Target] = field(default_factory=list)
    skipped: list[Target] = field(default_factory=list)
    """The targets whose files people have edited on the branch."""

    def __post_init__(self) -> None:
        mirror, base = self.archive.mirror, self.archive.base.commit
        self._ahead = offered_by(self.archive, self.tip)
        self._behind = mirror.changed_paths(mirror.fork(base, self.tip), base)
        self._files: dict[str, str | Entry | None] = {}
        rows = [target.row for target in self.targets]
        on_branch = file_states.versions(mirror, self.tip, rows)
        default = mirror.entries_at(base, file_states.paths_of(rows))
        for target in self.targets:
            paths = {target.path, target.row.sent_as or target.path}
            marked = {mark.path for mark in self.marks if target.row in mark.rows}
            if not (target.is_new or (paths | marked) & self._ahead & self._behind):
                continue
            version = on_branch.get(target.row.name)
            theirs = version if version and version.path in self._ahead else None
            if (
                theirs
                and target.gist != GONE
                and not (theirs.page and theirs.page.wording == theirs.page.checksum)
            ):
                self.skipped.append(target)
                continue
            self.applied.append(target)
            self._files |= {path: default.get(path) for path in paths}
            if target.difference:
                self._files[target.path] = self._text(target, theirs)
        for mark in self.marks:
            if any(target.row in mark.rows for target in self.applied):
                self._apply(mark)
        if self.applied:
            index = self.archive.index(self.meeting, self._pages_once_merged(on_branch))
            self._files[index.path] = index.text

    def _pages_once_merged(self, on_branch: dict[str, FileVersion]) -> dict[str, Page]:
        """Return the meeting's files, by path, as the default branch would have them with this merged."""
        kept = self._ahead - self._files.keys()
        pages = {one.path: one.page for one in self.merged.values() if one.path not in kept}
        pages |= {one.path: one.page for one in on_branch.values() if one.path in kept}
        for target in self.applied:
            if target.difference:
                pages[target.path] = parse(target.text) if target.text else None
        return {path: page for path, page in pages.items() if page}

    def _apply(self, mark: Mark) -> None:
        """Give a superseded ADR its status, keeping whatever else people have changed in it on the branch."""
        mirror, path = self.archive.mirror, mark.path
        on_branch = markable(mirror, self.tip, {path} & (self._ahead - self._behind))
        text = mark.text and with_status(on_branch.get(path, mark.text), mark.status)
        if text != mark.text:
            self._files[path] = text
        elif path in self._ahead:
            self._files[path] = mirror.entries_at(self.archive.base.commit, [path]).get(path)

    def _text(self, target: Target, theirs: FileVersion | None) -> str | None:
        if target.text is None or target.gist == GONE:
            return target.text  # A deprecated ADR is already people's own file, with another status.
        merged = self.merged.get(target.row.name)
        replaced = (theirs, merged if not theirs or target.path in self._behind else None)
        return with_manual_edits(
            target.text, [version.page for version in replaced if version and version.page]
        )

    def commit(self, message: str) -> str:
        """Make the commit. It merges the default branch to avoid a conflict, unless people must settle it."""
        mirror, files = self.archive.mirror, self._files
        if files.keys() & self._behind and self._ahead & self._behind <= files.keys():
            on_branch = mirror.entries(self.tip)
            ahead = {path: on_branch.get(path) for path in self._ahead}
            return mirror.commit_files(self.tip, ahead | files, message, merging=self.archive.base.commit)
        return mirror.commit_files(self.tip, files, message) if files else self.tip
