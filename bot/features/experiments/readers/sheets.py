"""Cuts a sheet into its tables, which may stand one under another or side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from agents.text import clipped
from agents.text.credentials import masked
from bot.features.experiments.readers.cells import as_text, is_number, is_unit
from bot.features.experiments.readers.vocabulary import Vocabulary

SEARCHED = 20
"""How many lines may stand above a header."""


@dataclass(frozen=True)
class Line:
    number: int
    cells: list[str]
    after_gap: bool = False

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def numeric(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if is_number(cell)}

    @cached_property
    def name(self) -> str:
        """Its first cell that is filled, unless that is a number."""
        return "" if is_number(first := self.filled[0]) else first.casefold()

    @property
    def is_title(self) -> bool:
        return len(self.filled) == 1 and bool(self.name)

    @property
    def is_pair(self) -> bool:
        """Whether it is a name and a number, and so not a header."""
        return len(self.filled) == 2 and bool(self.cells[0] and self.name) and is_number(self.filled[1])


@dataclass(frozen=True)
class Part:
    """One table's lines."""

    header: Line
    body: list[Line]
    title: str = ""
    unsure: str | None = None
    """Why its rows may not belong under this header."""
    above: Sequence[Line] = ()


def without_gaps(lines: list[Line]) -> list[Line]:
    """Drop the empty lines and rules, and mark the lines that followed one."""
    kept, gap = [], False
    for line in lines:
        if "".join(line.cells).strip("-:= "):
            kept.append(replace(line, after_gap=gap or line.after_gap))
        gap = not kept or kept[-1].number != line.number
    double_spaced = len(kept) > 3 and all(line.after_gap for line in kept[2:])
    return [replace(line, after_gap=False) for line in kept] if double_spaced else kept


@dataclass(frozen=True)
class _TableEnd:
    """Where a table ends."""

    at: int
    header_follows: bool = True
    unsure: str | None = None
    """If none follows: why the rows after it may not belong under the same one."""


def parts_of(lines: list[Line], known: Vocabulary) -> Iterator[Part]:
    cut = _TableEnd(0)
    while cut.at < len(lines):
        first, above = cut.at, list[Line]()
        if cut.header_follows:
            start = cut.at + _header(lines[cut.at : cut.at + 2 * SEARCHED], known)
            header, first, above = lines[start], start + 1, lines[cut.at : start]
            sectioned = any(line.is_title for line in lines[first : first + 1])
        unsure, cut = cut.unsure, _end(lines, header, first, known, sectioned)
        body = lines[first : cut.at]
        titles = [line.filled[0] for line in (*body[:1], *above[-1:]) if line.is_title]
        yield from _side_by_side(Part(header, body, next(iter(titles), ""), unsure, above), known)


def _header(lines: list[Line], known: Vocabulary) -> int:
    filled = [len(line.filled) for line in lines]
    if len(first := lines[0].cells) == 2 and not first[0] and known.has_metric(first[1:]):
        return 0  # One metric, beside an index that has no name.
    enough = min(2, max(filled))
    start = next(place for place, count in enumerate(filled) if count >= enough)
    for place, line in enumerate(lines[start:SEARCHED], start):
        textual = not line.numeric
        if textual and known.has_metric(line.cells) and filled[place] >= max(enough, filled[start]):
            # Beside its name, a metric's own row in a table on its side has nothing but gaps.
            if sum(bool(as_text(cell)) for cell in line.cells) >= enough:
                return place
        elif textual and filled[place] > filled[start] + 1:
            start = place
    return start


def _end(lines: list[Line], header: Line, first: int, known: Vocabulary, sectioned: bool) -> _TableEnd:
    """Find where a table ends. `sectioned` says that its first rows stand under a title of their own."""
    numeric = set(header.numeric) if header.is_pair else set()
    names: set[str] = set()
    repeats, titled = False, False
    for place in range(first, len(lines)):
        line = lines[place]
        after_title, titled = titled, line.is_title
        cut, apart = place - after_title, after_title or line.after_gap
        if numeric and not titled and (after_title or line.cells != header.cells):
            if line.name and line.name == header.name and (apart or not header.is_pair):
                return _TableEnd(cut)
            if line.name not in names and _reads_as_header(line, numeric, lines[place + 1 : place + 4]):
                has_metric = known.has_metric(line.cells) and len(line.filled) > 2
                if apart or has_metric or (not repeats and _lists_again(names, lines, place)):
                    return _TableEnd(cut)
                if _is_styled_as(line, header, numeric) and place > first:
                    return _TableEnd(place, False, f"it may belong to another table, headed “{_shown(line)}”")
            elif apart and not repeats and cut > first and _lists_again(names, lines, place):
                if after_title and sectioned:
                    return _TableEnd(cut, False)
                if after_title or line.name not in names or line.numeric != numeric:
                    return _TableEnd(cut, False, "it seems to be in another table, which has no header")
        if line.numeric:
            numeric |= line.numeric
            repeats = repeats or line.name in names
            names |= {line.name} - {""}
    return _TableEnd(len(lines))


def _lists_again(names: set[str], lines: list[Line], place: int) -> bool:
    """Return whether any of these names has a row between that line and the next empty one."""
    below = takewhile(lambda line: not line.after_gap, lines[place + 1 : place + SEARCHED])
    return any(line.name in names for line in (lines[place], *below) if line.numeric)


def _reads_as_header(line: Line, numeric: set[int], below: list[Line]) -> bool:
    """Return whether the line has different words where the table has had numbers, and numbers follow."""
    words = [as_text(cell).casefold() for place, cell in enumerate(line.cells) if place in numeric]
    words = [word for word in words if word]
    textual = not line.numeric and bool(words) and len(set(words)) == len(words)
    return textual and any(later.numeric for later in below) and not any(word[0] in "#<>~≈" for word in words)


def _is_styled_as(line: Line, header: Line, numeric: set[int]) -> bool:
    """Return whether it fills the header's columns in the header's way, as "timeout" or "OOM" seldom does."""
    pairs = [
        pair for place, pair in enumerate(zip(line.cells, header.cells, strict=False)) if place in numeric
    ]
    if len(pairs) == 1:
        return pairs[0][0][:2].istitle() and pairs[0][1][:2].istitle()
    return all(as_text(own) and own[:2].istitle() == theirs[:2].istitle() for own, theirs in pairs)


def _shown(line: Line) -> str:
    return clipped(masked(", ".join(line.filled)), 60)


def _side_by_side(part: Part, known: Vocabulary) -> Iterator[Part]:
    lines = [part.header, *part.body]
    used = sorted({place for line in lines for place, cell in enumerate(line.cells) if cell})
    for place in used[2:-1]:
        heading = "".join(part.header.cells[place : place + 1])
        margin, again = place - 1 not in used, part.header.cells[used[0] : used[0] + 1] == [heading] != [""]
        # An empty column may also be only a margin between the figures of one table.
        if (margin and not heading) or ((margin or again) and _holds_names(part.body, place)):
            header, *body = (replace(line, cells=line.cells[:place]) for line in lines)
            if header.filled:
                yield replace(part, header=header, body=[line for line in body if line.filled])
            yield from parts_of(
                without_gaps([replace(whole, cells=whole.cells[place:]) for whole in lines]), known
            )
            return
    yield part


def _holds_names(lines: list[Line], place: int) -> bool:
    names = [cell for line in lines for cell in line.cells[place : place + 1] if cell]
    return len(set(names)) == len(names) > 0 and not any(map(is_number, names))


def with_units(part: Part) -> Part:
    """Move a row of units into the header above it."""
    units = [cell.strip("()[]") for cell in part.body[0].cells] if part.body else []
    if not (any(map(is_unit, units[1:])) and not part.body[0].numeric):
        return part
    units += [""] * len(part.header.cells)
    cells = [
        f"{name} ({unit})" if is_unit(unit) else name
        for name, unit in zip(part.header.cells, units, strict=False)
    ]
    return replace(part, header=replace(part.header, cells=cells), body=part.body[1:])
