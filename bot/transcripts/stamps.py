"""Finds the stamps in a row: a time in any style, with the date or end time that stands beside it."""

import re
from typing import NamedTuple

from bot.transcripts import times

MASK = r"\x01\x02*+"
"""Matches a stamp in a masked row."""

INLINE = re.compile(r" ?\[\d\d:\d\d:\d\d(?:\.\d{1,3})?\]")
"""A time that a tool puts in the middle of the words."""

_NAMED_DAY = r"(?:today|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    rf"(?:{_NAMED_DAY},? )?(?:\d{{1,4}}[-/.年] ?\d\d?[-/.月] ?\d{{1,4}}[.日]?|\d\d?/\d\d?"
    rf"|(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?\.? {_MONTH})(?:,? \d{{4}})?)|{_NAMED_DAY}"
)
_CLOCK = (
    r"\d{1,3}(?::-?\d\d?:-?\d\d?(?:[:;]\d{2,3})?|(?:;\d\d){3}|:\d\d)(?:[.,]-?\d{1,9}(?![\d:]\d))?"
    r"|\d\d\.\d\d\.\d\d(?!\.\d)"
)
_DECIMAL = r"\d{1,5}\.\d{1,3}"
_SPELLED = r"(?:\d\d? [^\W\d]{1,12} ?){1,3}"
_UNITS = (
    rf"(?:\d\d?(?:h ?|時間))?\d\d?(?:m ?|分)\d\d?[s秒]|\d\d?h\d\dm?|(?:{_DECIMAL}|(?<=[\[(])\d{{1,5}}) ?s\b"
    r"|(?<=[\[(])\d{1,8} ?ms\b"
    r"|(?:\d\d? hours? )?\d\d? (?:minutes?(?: \d\d? seconds?)?|seconds?)$"
)
_HALF = r" ?[ap]\.? ?m\b\.?"
_TO = r"[ \t]{0,3}(?:--?>|[-–—~→,|\t]|to|\] ?-? ?\[| )[ \t]{0,3}"
_STAMP = re.compile(
    rf"(?:(?<![^\W\d])|(?=\d))(?<!\d)(?<!\d[:.])(?:(?P<date>{_DATE})(?:,?[ \t]{{1,8}}(?:at |- )?|T))?"
    rf"(?P<before>(?:[오上下午][전후午前後]) ?)?"
    rf"(?:(?:{_SPELLED}(?<=[^\W\d]))?(?P<start>{_CLOCK}|{_UNITS})(?P<half>{_HALF})?"
    rf"|(?P<decimal>(?<=\[){_DECIMAL}(?=\])|{_DECIMAL}(?= ?(?:--?>|[-–→\t]) ?{_DECIMAL})))"
    rf"(?P<zone>Z\b|(?<=:\d\d:\d\d)\+\d\d:?\d\d| (?-i:Uhr|UTC|GMT|[CEMP][DS]T|CES?T)\b)?"
    rf"(?:{_TO}(?P<end>{_CLOCK}|{_UNITS}|{_DECIMAL})(?:{_HALF})?)?(?!\d|:\d)"
    r"(?:\]\([^()\s]{1,200}(?=\))|-\d(?=#))?",
    re.I,
)
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"(\d{1,5}(?:\.\d{1,3})?) ?([hms時分秒]?)", re.I)
_UNIT_SECONDS = {"h": 3600, "時": 3600, "m": 60, "分": 60}


class Stamp(NamedTuple):
    start: float
    end: float | None
    of_day: bool
    """Whether it is plainly a time of day, by its date, zone or half of the day."""
    short: bool
    """Whether it has only two parts, which are either hours and minutes or minutes and seconds."""
    date: str


def masked(row: str) -> str:
    """Return the row with each stamp replaced by a `MASK` of the same length."""
    if not _DIGIT.search(row):
        return row
    return _STAMP.sub(lambda stamp: "\1".ljust(len(stamp[0]), "\2"), row)


def parse(row: str, at: int) -> Stamp | None:
    """Return the stamp that begins at this index of the row."""
    match = _STAMP.match(row, at)
    if match is None:
        return None
    written, half = match["start"] or match["decimal"], (match["half"] or match["before"] or "").strip()
    of_day = bool(half or match["date"] or match["zone"])
    short = written.count(":") == 1 and written.replace(":", "").isdecimal()
    start = _seconds(written) * (60 if short and of_day else 1)
    if half:
        start = start % 43200 + 43200 * (half[0] in "pP下" or half[-1] in "후後")
    end = _seconds(match["end"]) if match["end"] and not of_day else None
    return Stamp(start, end, of_day, short and not of_day, match["date"] or "")


def _seconds(written: str) -> float:
    parts = re.split(r"[:;]", written.replace(".", ":") if written.count(".") == 2 else written)
    if len(parts) > 1:
        return times.seconds(":".join(parts[:3])) or 0  # A fourth part counts a video's frames.
    if written.lower().endswith("ms"):
        return int(written[:-2]) / 1000
    amounts = _AMOUNT.findall(written)
    if len(amounts) == 2 and not amounts[1][1]:  # 9h05
        amounts[1] = (amounts[1][0], "m")
    return sum(float(amount) * _UNIT_SECONDS.get(unit.lower(), 1) for amount, unit in amounts)
