"""Formats a diff and its files for a reviewer: numbered, and within what one prompt can hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from agents.code.diffs import FileDiff, is_code
from agents.text import clipped, lines_of

DIFF_ROOM = 160_000
FILES_ROOM = 120_000
AROUND = 40
MOST_FILES = 200
NAMES_ROOM = 400

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Listed:
    path: str
    change: str
    diff: str
    text: str
    """The file as it now is, or the parts around its changes. Empty if the diff is all of it."""
    seen: bool
    """Whether all of its diff is here."""


def latest_text(file: FileDiff) -> str:
    """Return the text that a finding's line number refers to: the new one, unless the file is deleted."""
    return (file.before if file.after is None else file.after) or ""


def listing(diff: Sequence[FileDiff]) -> list[Listed]:
    """Return the files as a reviewer is shown them. If there are too many, code comes first."""
    kept = {file.path for file in sorted(diff, key=lambda file: not is_code(file))[:MOST_FILES]}
    diff = [file for file in diff if file.path in kept]
    changes = ["\n".join(_numbered_diff(file.unified)) for file in diff]
    whole = [_numbered_file(file) for file in diff]
    listed = []
    for file, change, text, diff_room, file_room in zip(
        diff, changes, whole, _shares(changes, DIFF_ROOM), _shares(whole, FILES_ROOM), strict=True
    ):
        fitting = text if len(text) <= file_room else _cut(_numbered_file(file, AROUND), file_room)
        seen = len(change) <= diff_room and (file.special != "binary" or file.after is None)
        listed.append(Listed(file.path, _change(file), _cut(change, diff_room), fitting, seen))
    return listed


def left_out(reader: str, diff: Sequence[FileDiff], files: Sequence[Listed]) -> tuple[str, ...]:
    """Return the warning, if the listing holds less than the diff."""
    seen = {file.path for file in files if file.seen}
    unseen = [file.path for file in diff if file.path not in seen]
    return (f"{reader} did not see all of the changes to: {named(unseen)}.",) if unseen else ()


def named(paths: Sequence[str]) -> str:
    ends = accumulate(len(path) + 2 for path in paths)
    shown = max(sum(end <= NAMES_ROOM for end in ends), 1)
    more = f" and {len(paths) - shown} more" if paths[shown:] else ""
    return clipped(", ".join(paths[:shown]), NAMES_ROOM) + more


def _change(file: FileDiff) -> str:
    how = "added" if file.before is None else "deleted" if file.after is None else "modified"
    return f"{how}, {file.special}" if file.special else how


def _numbered_diff(unified: str) -> Iterator[str]:
    number = None
    for row in lines_of(unified):
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
            yield row
        elif number is None:
            if row.startswith(("old mode", "new mode")):
                yield row
        elif row.startswith(("-", "\\")):
            yield f"\t{row}"
        else:
            yield f"{number}\t{row}"
            number += 1


def _numbered_file(file: FileDiff, around: int | None = None) -> str:
    if not (file.before and file.after) or file.special:
        return ""
    rows = [f"{number}\t{line}" for number, line in enumerate(lines_of(file.after), 1)]
    if around is None:
        return "\n".join(rows)
    near = {
        number
        for start, length in _HUNK.findall(file.unified)
        for number in range(int(start) - around, int(start) + int(length or 1) + around)
    }
    kept = (row if n in near else "..." for n, row in enumerate(rows, 1) if n in near or n - 1 in near)
    return "\n".join(kept)


def _shares(texts: Sequence[str], room: int) -> list[int]:
    """Divide the room among the texts.

    Short ones get all they need, so that one generated file cannot crowd out the rest.
    """
    shares = [0] * len(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        shares[index] = min(len(texts[index]), room // (len(texts) - done))
        room -= shares[index]
    return shares


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[:room].rpartition("\n")[0] + "\n[The rest is not shown.]"
