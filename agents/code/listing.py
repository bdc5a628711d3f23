"""Formats a diff for a reviewer: numbered, and within what one prompt can hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from agents.code.diffs import FileDiff, is_code
from agents.code.surroundings import surroundings
from agents.text import clipped, lines_of, shares
from agents.text.credentials import masked_lines

DIFF_ROOM = 160_000
SURROUNDINGS_ROOM = 120_000
MOST_FILES = 200
NAMES_ROOM = 400

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,\d+)? @@")


@dataclass(frozen=True)
class Listed:
    path: str
    change: str
    diff: str
    seen: bool
    """Whether all of its diff is here."""
    text = ""
    """Always empty. A wording that a project has approved may still ask for the file beside its diff."""


class _Row(NamedTuple):
    line: int
    """The line's number in the new file. For a row that has none, that of the line below it."""
    text: str


def latest_text(file: FileDiff) -> str:
    """Return the text that a finding's line number refers to: the new one, unless the file is deleted."""
    return (file.before if file.after is None else file.after) or ""


def listing(diff: Sequence[FileDiff]) -> list[Listed]:
    """Return the files as a reviewer is shown them. If there are too many, code comes first."""
    kept = {file.path for file in sorted(diff, key=lambda file: not is_code(file))[:MOST_FILES]}
    diff = [file for file in diff if file.path in kept]
    changes = ["\n".join(row.text for row in _numbered_diff(file.unified)) for file in diff]
    listed = []
    for file, change, room in zip(diff, changes, shares(changes, DIFF_ROOM), strict=True):
        seen = len(change) <= room and (file.special != "binary" or file.after is None)
        listed.append(Listed(file.path, _change(file), _cut(change, room), seen))
    return listed


def listing_with_surroundings(diff: Sequence[FileDiff]) -> list[Listed]:
    """Return the listing, with each change inside its function or test for as long as there is room."""
    files = {file.path: file for file in diff}
    listed = {one.path: one for one in listing(diff)}
    room = SURROUNDINGS_ROOM
    for one in sorted(listed.values(), key=lambda one: not is_code(files[one.path])):
        file = files[one.path]
        if one.seen and file.before and file.after and not file.special:
            wider = "\n".join(_widened_diff(file))
            if (added := len(wider) - len(one.diff)) <= room:
                listed[one.path], room = replace(one, diff=wider), room - added
    return list(listed.values())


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


def _numbered_diff(unified: str) -> Iterator[_Row]:
    number = None
    for row in lines_of(unified):
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
            yield _Row(number, row)
        elif number is None:
            if row.startswith(("old mode", "new mode")):
                yield _Row(0, row)
        elif row.startswith(("-", "\\")):
            yield _Row(number, f"\t{row}")
        else:
            yield _Row(number, f"{number}\t{row}")
            number += 1


def _widened_diff(file: FileDiff) -> Iterator[str]:
    """Yield the rows of a diff among those of its surroundings, with `...` where lines are left out."""
    rows = [row for row in _numbered_diff(file.unified) if not row.text.startswith("@@")]
    marks = [(row.line, row.text.partition("\t")[2][:1]) for row in rows]
    added = {line for line, mark in marks if mark == "+"}
    # What is removed and not replaced belonged with the line above it.
    changed = added | {max(line - 1, 1) for line, mark in marks if mark == "-" and line not in added}
    # The whole file is masked, as the surroundings may hold only some lines of a key.
    lines = masked_lines(lines_of(file.after or ""))[0]
    more = surroundings(lines, changed) - {row.line for row in rows if row.text[0].isdigit()}
    rows += [_Row(number, f"{number}\t {lines[number - 1]}") for number in more]
    following = 1
    for row in sorted(rows, key=lambda row: row.line):
        if row.line > following:
            yield "..."
        yield row.text
        following = max(following, row.line + row.text[0].isdigit())
    if following <= len(lines):
        yield "..."


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[:room].rpartition("\n")[0] + "\n[The rest is not shown.]"
