"""Records' files as they stand at some commit, and what it would take to make them say what is on record."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from agents.knowledge.page_reader import Page, Unreadable, parse, with_status
from agents.knowledge.pages import DEPRECATED, SUPERSEDED
from agents.records import short_hash
from agents.records.adr import Adr
from agents.records.publication import Difference, File
from agents.text import clipped
from bot.integrations.git.mirror import Entry, Mirror
from bot.store.tables import PageRow

LARGEST = 200_000
"""Bytes."""
GONE, HELD = "gone", "held"

Tree = Mapping[str, Entry]


@dataclass(frozen=True)
class Copy:
    path: str
    blob: str
    text: str
    page: Page | None
    trouble: str | None = None
    """Why there is no page."""

    def began_as(self, row: PageRow) -> str | None:
        """The wording that whoever last changed it had before them."""
        assert self.page
        return row.wording if self.page.stamp == row.stamp else self.page.checksum

    def awaits_taking_in(self, row: PageRow) -> bool:
        return self.page is None or self.page.wording != self.began_as(row)


def copies(mirror: Mirror, tree: Tree, rows: Sequence[PageRow]) -> dict[str, Copy]:
    """By id, for those that are there."""
    wanted = [(row, path) for row in rows for path in (row.sent_as, row.path) if path and path in tree]
    found = read(mirror, tree, {path for _, path in wanted})
    return {
        row.name: _of(row.name, found[path])
        for row, path in wanted
        # Someone else's ADR may have both the number and the title of one that is still to be merged.
        if row.number is None or row.blob or row.name in found[path].text
    }


def read(mirror: Mirror, tree: Tree, paths: Collection[str]) -> dict[str, Copy]:
    small = [path for path in paths if 0 < tree[path].size <= LARGEST]
    contents = dict(zip(small, mirror.contents([tree[path] for path in small]), strict=True))
    return {path: _copy(path, tree[path], contents.get(path, b"")) for path in paths}


def _copy(path: str, entry: Entry, content: bytes) -> Copy:
    text = content.decode(errors="replace")
    try:
        if entry.size > LARGEST:
            raise Unreadable(f"it is over {LARGEST // 1000} kB")
        if text.encode() != content:
            raise Unreadable("it is not saved as UTF-8")
        return Copy(path, entry.blob, text, parse(text))
    except Unreadable as cause:
        return Copy(path, entry.blob, text, None, str(cause))


def _of(name: str, copy: Copy) -> Copy:
    if copy.page and copy.page.id != name:
        return replace(copy, page=None, trouble=f"its id is {clipped(copy.page.id, 40)}, and not {name}")
    return copy


@dataclass(frozen=True)
class Wish:
    """What one record's file should be."""

    row: PageRow
    gist: str
    path: str
    difference: Difference | None = None
    """None if the default branch is right as it is."""
    text: str | None = None

    @property
    def new(self) -> bool:
        # A file that was gone with no need to ask can still arrive, from a pull request that is reopened.
        unasked = self.gist == GONE and self.difference is not None and self.row.offered_on is None
        return unasked or self.gist != self.row.offered


def wishes(rows: Sequence[PageRow], files: Sequence[File], merged: Mapping[str, Copy]) -> list[Wish]:
    """There is none for a file with an edit in it that has not been taken in."""
    by_id = {file.id: file for file in files}
    return [
        _wish(row, by_id.get(row.name), copy)
        for row in rows
        if not ((copy := merged.get(row.name)) and copy.awaits_taking_in(row))
    ]


def _wish(row: PageRow, file: File | None, copy: Copy | None) -> Wish:
    path, there = copy.path if copy else row.path, copy.page if copy else None
    ours = parse(file.text) if file else None
    if file and ours and (not file.held or (there and ours.status == SUPERSEDED)):
        difference = Difference(verb="update" if there else "add", id=row.name)
        same = there is not None and there.gist == ours.gist
        return Wish(row, short_hash([path, ours.gist]), path, None if same else difference, file.text)
    if ours and ours.status != DEPRECATED:
        return Wish(row, HELD, path)
    if not (copy and there) or (there.kind is Adr and there.status == DEPRECATED):
        return Wish(row, GONE, path)
    if there.kind is Adr:
        return Wish(
            row, GONE, path, Difference(verb="deprecate", id=row.name), with_status(copy.text, DEPRECATED)
        )
    return Wish(row, GONE, path, Difference(verb="remove", id=row.name))
