"""Reads records' files at a commit, and works out the changes that make them say what is on record."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from agents.code.adr_status import with_status
from agents.knowledge.page_reader import Page, Unreadable, parse
from agents.knowledge.pages import DEPRECATED, SUPERSEDED
from agents.records import short_hash
from agents.records.adr import Adr
from agents.records.publication import Difference, File
from agents.text import clipped
from bot.integrations.git.mirror import Entry, Mirror
from bot.store.tables import PageRow

MAX_BYTES = 200_000
GONE, HELD = "gone", "held"

Tree = Mapping[str, Entry]


@dataclass(frozen=True)
class FileVersion:
    """A record's file as it is at some commit."""

    path: str
    blob: str
    text: str
    page: Page | None
    trouble: str | None = None
    """Why there is no page."""

    def base_wording(self, row: PageRow) -> str | None:
        """Return the hash of the wording that its last editor started from."""
        assert self.page
        return row.wording if self.page.stamp == row.stamp else self.page.checksum

    def needs_import(self, row: PageRow) -> bool:
        return self.page is None or self.page.wording != self.base_wording(row)


def paths_of(rows: Sequence[PageRow]) -> set[str]:
    """Return the paths at which these records' files may be."""
    return {path for row in rows for path in (row.sent_as, row.path) if path}


def versions(mirror: Mirror, commit: str, rows: Sequence[PageRow]) -> dict[str, FileVersion]:
    """Return these records' files by id, leaving out those that the commit lacks."""
    tree = mirror.entries_at(commit, paths_of(rows))
    wanted = [(row, path) for row in rows for path in (row.sent_as, row.path) if path and path in tree]
    found = read(mirror, tree, {path for _, path in wanted})
    return {
        row.name: _require_id(row.name, found[path])
        for row, path in wanted
        # Someone else's ADR may have both the number and the title of one that is still to be merged.
        if row.number is None or row.blob or row.name in found[path].text
    }


def read(mirror: Mirror, tree: Tree, paths: Collection[str]) -> dict[str, FileVersion]:
    small = [path for path in paths if 0 < tree[path].size <= MAX_BYTES]
    contents = dict(zip(small, mirror.contents([tree[path] for path in small]), strict=True))
    return {path: _parsed(path, tree[path], contents.get(path, b"")) for path in paths}


def _parsed(path: str, entry: Entry, content: bytes) -> FileVersion:
    text = content.decode(errors="replace")
    try:
        if entry.size > MAX_BYTES:
            raise Unreadable(f"it is over {MAX_BYTES // 1000} kB")
        if text.encode() != content:
            raise Unreadable("it is not saved as UTF-8")
        return FileVersion(path, entry.blob, text, parse(text))
    except Unreadable as cause:
        return FileVersion(path, entry.blob, text, None, str(cause))


def _require_id(name: str, version: FileVersion) -> FileVersion:
    """Return the file, as unreadable if it is another record's."""
    if version.page and version.page.id != name:
        return replace(
            version, page=None, trouble=f"its id is {clipped(version.page.id, 40)}, and not {name}"
        )
    return version


@dataclass(frozen=True)
class Target:
    """What one record's file should be."""

    row: PageRow
    gist: str
    """A hash of its path and content, or GONE, or HELD if it is to be left as it is."""
    path: str
    difference: Difference | None = None
    """None if the default branch is right as it is."""
    text: str | None = None

    @property
    def is_new(self) -> bool:
        """Whether people have yet to be offered this."""
        # A file that was gone with no need to ask can still arrive, from a pull request that is reopened.
        unasked = self.gist == GONE and self.difference is not None and self.row.offered_on is None
        return unasked or self.gist != self.row.offered


def targets(
    rows: Sequence[PageRow], files: Sequence[File], merged: Mapping[str, FileVersion]
) -> list[Target]:
    """Return what each file should be, leaving out any with an edit that has not been imported."""
    by_id = {file.id: file for file in files}
    return [
        _target(row, by_id.get(row.name), version)
        for row in rows
        if not ((version := merged.get(row.name)) and version.needs_import(row))
    ]


def _target(row: PageRow, file: File | None, version: FileVersion | None) -> Target:
    path, there = version.path if version else row.path, version.page if version else None
    ours = parse(file.text) if file else None
    if file and ours and (not file.held or (there and ours.status == SUPERSEDED)):
        difference = Difference(verb="update" if there else "add", id=row.name)
        same = there is not None and there.gist == ours.gist
        return Target(row, short_hash([path, ours.gist]), path, None if same else difference, file.text)
    if ours and ours.status != DEPRECATED:
        return Target(row, HELD, path)
    if not (version and there) or (there.kind is Adr and there.status == DEPRECATED):
        return Target(row, GONE, path)
    if there.kind is Adr:
        return Target(
            row, GONE, path, Difference(verb="deprecate", id=row.name), with_status(version.text, DEPRECATED)
        )
    return Target(row, GONE, path, Difference(verb="remove", id=row.name))
