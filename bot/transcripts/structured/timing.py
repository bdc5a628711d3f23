"""Finds the columns that say when each row starts and ends, and the unit of their numbers."""

import datetime as dt
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from bot.transcripts import times

Times = list[float | None]

_START = re.compile(r"\b(?:start|begin|from)")
_TIME = re.compile(r"\b(?:offset|time|ts\b)")
_END = re.compile(r"\b(?:end|stop|to\b)")
_LENGTH = re.compile(r"\b(?:dur|length)")
_COUNTER = re.compile(r"\b(?:id|key|index|seek|confidence)$")
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d{1,20})?(?:[eE][-+]?\d\d?)?")
_WITH_UNITS = re.compile(r"(?:PT)?(?:(\d{1,3})h ?)?(?:(\d{1,4})m ?)?(?:(\d{1,6}(?:\.\d{1,9})?)s)?", re.I)
_CLOCK = re.compile(r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? )?(\d\d?):(\d\d)(?::(\d\d))? ?(?:([AP])M)?", re.I)
_FRAMES = re.compile(r"\A(\d\d)[:;](\d\d)[:;](\d\d)[:;]\d\d\Z")
_RANGE = re.compile(r" ?(?:-->|[-–]) ?(?=\d{1,2}:)")
_UNITS = (1e-3, 1e-6, 1e-7, 1e-9)
_USUAL_PACE = 0.14
"""Seconds for a letter, with pauses."""
_HOUR, _DAY = 3600, 24 * 3600


@dataclass(frozen=True)
class Timing:
    starts: Times
    ends: Times
    by_clock: bool
    """Whether the file gave times of day, as a log does too, and not offsets into a recording."""
    pace: float | None
    """The usual seconds for a letter."""
    day: str | None
    column: str
    """The name of the column of starts."""


def is_written_time(cell: str) -> bool:
    return not _NUMBER.fullmatch(cell) and _value(cell) is not None


def timing(table: Mapping[str, Sequence[str]], words: Sequence[str]) -> Timing | None:
    columns = {name: found for name, cells in table.items() if (found := _times(name, cells))}
    written = {name for name in columns if is_written_time(next(filter(None, table[name])).strip())}
    openers = [name for name in columns if _opens(name, columns[name], name in written)]
    if not openers:
        return None if "start" in table else _by_ends(table, columns, words)
    dated = [name for name in openers if name in written and (columns[name][0] or 0) > _DAY]
    # An offset into the recording is what a player shows, so it goes before a date.
    start = max(
        openers,
        key=lambda name: (
            *_rank(name),
            name not in dated,
            name in written,
            -sum(filter(None, columns[name])),
        ),
    )
    starts = columns[start]
    alike = {
        name: one
        for name, one in columns.items()
        if name != start and (name in written) == (start in written)
    }
    ends = _ends(start, starts, alike) or [_value(cell.strip(), part=1) for cell in table[start]]
    pace = _pace(starts, ends, words)
    unit = 1 if start in written else _unit(start, pace)
    first = next(time for time in starts if time is not None) * unit
    opening = table[start][0].strip()
    # Nobody waits four hours to say the first word.
    by_clock = first >= 4 * _HOUR or bool(_CLOCK.fullmatch(opening) and times.seconds(opening) is None)
    origin = 0 if not by_clock else min(filter(None, starts)) * unit if first > _DAY else first

    def offset(time: float | None) -> float | None:
        return None if time is None else round(times.elapsed(time * unit - origin), 3)

    day = table[dated[0]][0].strip()[:10] if dated else None
    return Timing(
        list(map(offset, starts)), list(map(offset, ends)), by_clock, pace and pace * unit, day, start
    )


def _by_ends(
    table: Mapping[str, Sequence[str]], columns: Mapping[str, Times], words: Sequence[str]
) -> Timing | None:
    """Return the timing of rows that say only when they end. Each starts as the one before it ends."""
    ends = next((table[name] for name in columns if _END.search(name) and _rises(columns[name], 0)), None)
    return timing({"start": ["", *ends[:-1]], "end": ends}, words) if ends else None


def _times(name: str, cells: Sequence[str]) -> Times | None:
    """Return a column's values if they could be times. Punctuation in a list of words has none."""
    sample = [cell.strip() for cell in cells[:200] if cell.strip()]
    if _COUNTER.search(name) or sum(_value(cell) is not None for cell in sample) <= len(sample) / 2:
        return None
    values = [_value(cell.strip()) for cell in cells]
    return values if values.count(None) < len(values) * 0.7 else None


def _value(cell: str, part: int = 0) -> float | None:
    """Return a number as it is, and any other time in seconds. `part` 1 is the end of a range."""
    if not cell or len(cell) > 60:
        return None
    if _NUMBER.fullmatch(cell):
        return None if part else float(cell.replace(",", "."))
    if cell[4:5] == "-" and cell[10:11] in ("T", " "):
        try:
            moment = dt.datetime.fromisoformat(cell)
            return None if part else moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp()
        except (ValueError, OverflowError):
            pass
    stamp = _FRAMES.sub(r"\1:\2:\3", [*_RANGE.split(cell.strip("[]()")), ""][part])
    if (seconds := times.seconds(stamp)) is not None:
        return seconds
    if clock := _CLOCK.fullmatch(stamp):
        hour = int(clock[1]) % 12 + 12 * (clock[4] in "Pp") if clock[4] else int(clock[1])
        return hour * _HOUR + int(clock[2]) * 60 + int(clock[3] or 0)
    if (spelled := _WITH_UNITS.fullmatch(stamp)) and any(spelled.groups()):
        return sum(
            float(count or 0) * unit for count, unit in zip(spelled.groups(), (_HOUR, 60, 1), strict=True)
        )
    return None


def _rank(name: str) -> tuple[bool, bool, bool]:
    """Prefer a row's own time to that of the rows around it, then the plainest name."""
    return not name.startswith("^"), bool(_START.search(name)), bool(_TIME.search(name))


def _opens(name: str, values: Times, written: bool) -> bool:
    if _END.search(name) or _LENGTH.search(name):
        return False
    return bool(_START.search(name) or _TIME.search(name)) or _rises(values, 0 if written else 1)


def _rises(values: Times, by_over: float) -> bool:
    steps = [after - before for before, after in pairwise(time for time in values if time is not None)]
    rising = sum(step >= 0 for step in steps) >= len(steps) * 0.9
    return rising and any(step > by_over for step in steps)


def _ends(start: str, starts: Times, others: Mapping[str, Times]) -> Times | None:
    parts = set(re.split(r"[ .]", start))
    # Of two ends in different units, the right one is named most like the start.
    for name in sorted(others, key=lambda name: len(parts ^ set(re.split(r"[ .]", name)))):
        pairs = list(zip(starts, others[name], strict=True))
        known = [(begin, other) for begin, other in pairs if begin is not None and other is not None]
        if name.startswith("^") != start.startswith("^") or not known:
            continue
        if _LENGTH.search(name):
            return [None if begin is None or length is None else begin + length for begin, length in pairs]
        follows = sum(end > begin for begin, end in known) >= len(known) * 0.8
        if _END.search(name) or (follows and not any(_rank(start)[1:]) and _opens(name, others[name], False)):
            return others[name]
    return None


def _pace(starts: Times, ends: Times, words: Sequence[str]) -> float | None:
    until = ends if any(ends) else [*starts[1:], None]
    paces = [
        (end - start) / len(text)
        for start, end, text in zip(starts, until, words, strict=True)
        if start is not None and end and end > start and text
    ]
    return median(paces) if paces else None


def _unit(name: str, pace: float | None) -> float:
    """Return the unit, in seconds, at which the words are said at a human pace."""
    if re.search(r"\b(?:ms\b|milli|msec)", name):
        return 1e-3
    if not pace or pace < 10:
        return 1
    return min(_UNITS, key=lambda unit: abs(math.log(pace * unit / _USUAL_PACE)))
