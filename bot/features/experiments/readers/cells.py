"""Reads the figure in a cell. The file's other numbers settle whether the comma in 1,234 is decimal."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from agents.experiments.units import BYTES, CURRENCY, TIME, split_unit, unit_of
from agents.text import clipped

Cell = str | Decimal | None
"""A Decimal is a JSON number, which can be read only one way."""
Row = dict[str, Cell]

_EMPTY = {"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "none", "null", "\\n"}
_NO_VALUE = re.compile(r"(?i:[-+]?(nan|inf|infinity)$|#[A-Z/0]+[!?]|#{3,}$)")
_BROKEN = re.compile(rf"{_NO_VALUE.pattern}|[-+~≈<>≤≥(]? ?[$€£]? ?\.?\d")
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<money>{CURRENCY}) ?)?"
    r"(?P<number>[-+]?[\d.,](?:[\d.,'’_ ]*\d)?(?:[eE][-+]?\d+)?) ?"
    r"(?P<unit>(?:[^\W\d_]|[$€£¥₹₩₽₺°/])(?:[^\W\d_]|[$€£/ ]){0,24})?"
)
_PLAIN = re.compile(r"-?\d{1,20}(\.\d{1,20})?", re.A)
_FORMS = {
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}([{group} '’_]\d{{3}})+|[1-9]\d?(\{group}\d\d)+\{group}\d{{3}}"
        rf"|(?=\{mark}\d))(\{mark}\d*)?([eE][-+]?\d{{1,3}})?",
        re.A,
    )
    for mark, group in ((".", ","), (",", "."))
}


class Unreadable(Exception):
    """The file can't be read. The message says why, and what to do about it."""


@dataclass(frozen=True)
class Doubt:
    """The reason why a cell that should hold a figure can't be trusted."""

    why: str


@dataclass(frozen=True)
class Figure:
    number: str
    """A plain decimal, perhaps with a percent sign."""
    unit: str | None = None


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    title: str = ""
    about: Row = field(default_factory=dict)
    """What the lines above its header say of it: "Quantization: int8"."""
    gaps: tuple[int, ...] = ()
    """How many rows stand above each empty line."""
    unsure: str | None = None
    """Why its rows may not belong under its header."""


def as_text(cell: Cell) -> str:
    text = "" if cell is None else " ".join(unicodedata.normalize("NFKC", str(cell)).split())
    return "" if text.casefold() in _EMPTY else text


def readings(cell: Cell) -> dict[str, Decimal]:
    """Return the cell's value under each decimal mark that fits it. It is empty if the cell is no number."""
    if isinstance(cell, Decimal):
        return dict.fromkeys(_FORMS, cell) if abs(cell.adjusted()) < 400 else {}
    text = as_text(cell).replace("−", "-").removeprefix("'").removesuffix("%").strip()
    return {
        mark: Decimal(re.sub(rf"[^-+\deE\{mark}]", "", text).replace(",", "."))
        for mark, form in _FORMS.items()
        if len(text) < 60 and form.fullmatch(text)
    }


@lru_cache(maxsize=2**14)
def _quantity(text: str) -> tuple[str, str | None]:
    """Split text into its number and its unit or currency, if any. Accountants put a loss in brackets."""
    text = text.replace("−", "-").removeprefix("'")
    if loss := re.fullmatch(rf"({CURRENCY})? ?\(([^()]*)\)", text):
        number, unit = _quantity(f"{loss[1] or ''}{loss[2]}")
        if unit and re.match(CURRENCY, unit):
            return f"-{number}", unit
    if not (match := len(text) < 80 and _QUANTITY.fullmatch(text)):
        return text, None
    unit = f"{match['money'] or ''}{match['unit'] or ''}".strip()
    # 512 B are bytes, and 7B is seven billion.
    return match["sign"] + match["number"], "bytes" if text.endswith(" B") and not match[
        "money"
    ] else unit or None


def _parts(cell: Cell) -> tuple[Cell, str | None]:
    return _quantity(as_text(cell)) if isinstance(cell, str) else (cell, None)


def is_number(cell: Cell) -> bool:
    """Return whether the cell is a number, with or without a unit."""
    return bool((isinstance(cell, str) and _PLAIN.fullmatch(cell)) or readings(_parts(cell)[0]))


def is_word(cell: Cell) -> bool:
    """Return whether the cell holds something that was not meant as a figure."""
    return bool(text := as_text(cell)) and not is_number(cell) and not _NO_VALUE.match(text)


def is_unit(text: str) -> bool:
    return text == "%" or (bool(text) and unit_of(text).known and not re.search(r"(?i)^n/a$|\d", text))


def with_unit(cell: Cell, unit: Cell) -> Cell:
    """Join a number to a unit that has a cell of its own."""
    symbol = as_text(unit).replace("percent", "%")
    return f"{cell} {symbol}" if is_unit(symbol) and readings(cell) and "%" not in str(cell) else cell


def with_units_agreed(
    rows: Sequence[Mapping[str, Figure | Doubt | None]],
) -> list[Mapping[str, Figure | Doubt | None]]:
    """Settle the columns where only some figures have a unit, and doubt the figures that stay unclear."""
    units: dict[str, set[str | None]] = {}
    for row in rows:
        for column, value in row.items():
            if isinstance(value, Figure):
                units.setdefault(column, set()).add(value.unit)
    mixed = {column: found for column, found in units.items() if None in found and len(found) > 1}

    def agreed(column: str, value: Figure | Doubt | None) -> Figure | Doubt | None:
        if not isinstance(value, Figure) or column not in mixed:
            return value
        if value.unit:
            return (
                value
                if unit_of(value.unit).known
                else Doubt(f"“{value.number} {value.unit}” is not a number.")
            )
        if split_unit(column)[1]:
            return value
        others = sorted(filter(None, mixed[column]))
        known = {unit_of(other).kind: other for other in others if unit_of(other).known}
        if known.keys() & {TIME, BYTES} or len(known) > 1:
            return Doubt(f"“{value.number}” has no unit, and others are in {' or '.join(others)}.")
        return next((Figure(value.number, unit) for unit in others if re.fullmatch(CURRENCY, unit)), value)

    return (
        [{column: agreed(column, value) for column, value in row.items()} for row in rows]
        if mixed
        else [*rows]
    )


class Numbers:
    """Reads figures with the decimal mark that the whole file suggests."""

    def __init__(self, cells: Iterable[Cell], decimal_comma: bool) -> None:
        """`decimal_comma` is for files with semicolons, which Excel uses where the mark is a comma."""
        marks = {
            mark for cell in set(cells) if len(found := readings(_parts(cell)[0])) == 1 for mark in found
        }
        self._mark = next(iter(marks)) if len(marks) == 1 else None
        self._continental = decimal_comma
        self._points_are_plain = not decimal_comma and "," not in marks

    def figure(self, cell: Cell, percent: bool) -> Figure | Doubt | None:
        """Return the cell's figure, or a doubt about it. An empty cell or words give None."""
        text, (number, unit) = as_text(cell), _parts(cell)
        found = readings(number)
        if not found:
            return Doubt(f"“{clipped(text, 30)}” is not a number.") if _BROKEN.match(text) else None
        mark = next(iter(found)) if len(set(found.values())) == 1 else self._mark
        # Money is not written to three places, so the mark that usually groups digits there does.
        if mark is None and unit and re.search(CURRENCY, unit) and ("," in text) != self._continental:
            mark = "," if self._continental else "."
        if mark is None and not ("." in text and self._points_are_plain):
            either = " or ".join(f"{value:f}" for value in sorted(found.values()))
            return Doubt(f"“{text}” could be {either}. Save it without thousands separators.")
        return Figure(f"{found[mark or '.']}{'%' * (not unit and (percent or text.endswith('%')))}", unit)
