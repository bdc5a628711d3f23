"""Reads the days on which someone will be away. A phrase is understood to its last word, or not at all."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from agents.text.dates import MONTH, MONTHS, WEEKDAY, WEEKDAYS
from agents.text.deadlines import deadline
from agents.text.numbers import in_digits

T = TypeVar("T")

Period = tuple[dt.date, dt.date]
"""The first day away, and the day of return."""

DAY, WEEK, YEAR = dt.timedelta(1), dt.timedelta(7), dt.timedelta(365)
RECENT = dt.timedelta(31)
"""A date with no year that is this far behind means the one that has passed, and not next year's."""
LONGEST_RANGE = dt.timedelta(300)
"""The longest range with no year. A longer one has its ends the wrong way round."""
LONGEST_PHRASE = 100

_SPELLINGS = {
    r"[\u2010-\u2015]|--": "-",
    r"[.!]$|,|\b(?:the|of|on|all day|all|inclusive)\b": " ",
    rf"\b({MONTH}|mon|tues?|wed|thur?s?|fri|sat|sun)\.(?!\.)": r"\1 ",
    r"\btill?\b": "until",
    r"\bthru\b": "through",
    r"\bnow\b": "today",
    r"&": " and ",
    r"\b(?:starting|beginning)(?: from)?\b": "from",
    **{rf"\b{day[:3]}(?:s|rs?)?\b": day for day in WEEKDAYS},
}
_NUMBER = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
_YEAR = r"(?: (?P<year>20\d\d))?"
_LAYOUTS = (
    r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<either>\d\d?)[/.](?P<other>\d\d?)(?:[/.](?P<year>20\d\d)|\.)?",
    r"(?P<either>\d\d?)-(?P<other>\d\d?)-(?P<year>20\d\d)",
    rf"(?P<month>{MONTH}) ?{_NUMBER}{_YEAR}",
    rf"{_NUMBER} ?(?P<month>{MONTH}){_YEAR}",
    rf"{_NUMBER}{_YEAR}",
)
_SPOKEN = (
    rf"today|tomorrow|day after tomorrow|(?:(?:this|next|coming|this coming|next week) )?{WEEKDAY}"
    rf"|{WEEKDAY} (?:this|next) week"
)
_REST = r"(?:rest (?:this )?|this )(week|month)"
_END = rf"eow|end (?:(?:this |next )?(?:week|month)|{MONTH})"
_LENGTH = r"(?:for )?(?:next )?(a|[1-9]\d{0,2}) (day|week)s?"
_JOINT = r" (until|back|for|to|through) | ?(?:-|\.\.+) ?"


@dataclass(frozen=True)
class _Date:
    """As much of a date as was written."""

    day: int
    month: int | None
    year: int | None
    weekday: str | None
    ordinal: bool

    def first_since(self, start: dt.date) -> dt.date | None:
        """Return the first such day from `start` on, or None if it is not the weekday that was written with
        it.
        """
        if not (self.month or self.ordinal):
            return None
        days = (start + n * DAY for n in range(3 * YEAR.days))
        for day in days:
            if (self.day, self.month or day.month, self.year or day.year) == (day.day, day.month, day.year):
                return day if self.weekday in (None, WEEKDAYS[day.weekday()]) else None
        return None

    def near(self, today: dt.date) -> dt.date | None:
        return self.first_since(today - (RECENT if self.month else WEEK))


def away(words: str, today: dt.date) -> Period | None:
    """Parse the period for which someone is away.

    The days named are the days away, except after "until" or "back". They may have begun already.
    """
    said = _normalised(words)
    if re.match("(?:until|back|through) ", said) or _length(said):
        back = back_on(said, today)
        return (today, back) if back else None
    said = re.sub(r"^between (.+) and (.+)", r"\1 to \2", said)
    said = re.sub(rf"^{_LENGTH} from (.+)", r"\3 for \1 \2", said)
    whole = _named(said.removeprefix("for "), today) or _listed(said, today)
    said = said.removeprefix("from ")
    return whole or _only(
        _range(said[: joint.start()], joint[1], said[joint.end() :], today, month_first)
        for joint in re.finditer(_JOINT, said)
        for month_first in (True, False)
    )


def back_on(words: str, today: dt.date) -> dt.date | None:
    """Parse the day on which someone is back.

    Someone away until Monday is back on Monday. Away through Friday, or this week, they are not yet.
    """
    said = re.sub("^(?:until|back) ", "", _normalised(words))
    if length := _length(said.removeprefix("in ")):
        return today + length
    last = said.removeprefix("through ")
    if last != said or re.fullmatch(f"today|{_REST}|{_END}", said):
        return _day_after(last, today)
    return _day(said, today)


def _normalised(words: str) -> str:
    said = in_digits(words.strip()).casefold() if len(words) <= LONGEST_PHRASE else ""
    for pattern, spelling in _SPELLINGS.items():
        said = re.sub(pattern, spelling, said)
    return " ".join(said.split())


def _only(readings: Iterable[T | None]) -> T | None:
    """Return the only reading, if there is just one.

    Words that can be read in two ways, as 03/04 can, are not understood.
    """
    found = {reading for reading in readings if reading}
    return found.pop() if len(found) == 1 else None


def _length(said: str) -> dt.timedelta | None:
    if not (match := re.fullmatch(_LENGTH, said)):
        return None
    return (1 if match[1] == "a" else int(match[1])) * (WEEK if match[2] == "week" else DAY)


def _written(said: str, month_first: bool) -> _Date | None:
    matches = (re.fullmatch(rf"(?:(?P<weekday>{WEEKDAY}) )?{layout}", said) for layout in _LAYOUTS)
    if not (match := next(filter(None, matches), None)):
        return None
    part = match.groupdict()
    month, day = part.get("month"), part.get("day", "")
    if "either" in part:
        month, day = (part["either"], part["other"]) if month_first else (part["other"], part["either"])
    number = month and (int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1)
    if number == 0:
        return None
    year = int(part["year"]) if part["year"] else None
    return _Date(int(day), number or None, year, part["weekday"], bool(part.get("ordinal")))


def _day(said: str, today: dt.date) -> dt.date | None:
    if said in WEEKDAYS:
        return _first_after(today, said)
    if re.fullmatch(_SPOKEN, said):
        return deadline(said, today)
    return _only(date.near(today) for order in (True, False) if (date := _written(said, order)))


def _first_after(day: dt.date, weekday: str) -> dt.date:
    return day + ((WEEKDAYS.index(weekday) - day.weekday()) % 7 or 7) * DAY


def _named(said: str, today: dt.date) -> Period | None:
    """Parse one day, next week, or the rest of this week or month."""
    if said == "next week":
        monday = today + WEEK - today.weekday() * DAY
        return monday, monday + WEEK
    if rest := re.fullmatch(_REST, said):
        last = deadline(f"this {rest[1]}", today)
        return (today, last + DAY) if last else None
    day = _day(said, today)
    return (day, day + DAY) if day else None


def _day_after(said: str, today: dt.date) -> dt.date | None:
    if re.fullmatch(_END, said):
        last = deadline(said, today)
        return last + DAY if last else None
    period = _named(said, today)
    return period[1] if period else None


def _listed(said: str, today: dt.date) -> Period | None:
    """Parse days that follow one another, as in "Thursday and Friday"."""
    first, *others = re.split(rf" and |(?<=day) (?={WEEKDAY})", said)
    if not others:
        return None
    period = _only(_range(first, None, others[-1], today, order) for order in (True, False))
    if not period or (period[1] - period[0]).days != 1 + len(others):
        return None
    between = [WEEKDAYS[(period[0] + n * DAY).weekday()] for n in range(1, len(others))]
    return period if others[:-1] == between else None


def _range(start: str, joint: str | None, end: str, today: dt.date, month_first: bool) -> Period | None:
    opening, closing = _written(start, month_first), _written(end, month_first)
    if opening and closing:  # In "Jan 11-15" and "11-15 Jan", one month serves both ends.
        month = opening.month or closing.month
        opening = replace(opening, month=month, ordinal=opening.ordinal or closing.ordinal)
        closing = replace(closing, month=closing.month or month)
    first = _start(start, opening, end, closing, today)
    if not first or first < today - RECENT:
        return None
    if joint == "for":
        length = _length(end)
        return (first, first + length) if length else None
    returning = joint in ("until", "back")
    if closing:
        named = closing.first_since(first)
        if named and not closing.year and named - first > LONGEST_RANGE:
            return None
    elif end in WEEKDAYS:
        named = _first_after(first, end)
    else:
        back = back_on(f"{'until' if returning else 'through'} {end}", today)
        return (first, back) if back and back > first and not _length(end.removeprefix("in ")) else None
    return (first, named if returning else named + DAY) if named else None


def _start(
    start: str, opening: _Date | None, end: str, closing: _Date | None, today: dt.date
) -> dt.date | None:
    if opening:
        last = closing.near(today) if closing and closing.year and not opening.year else None
        return opening.first_since(last - YEAR + DAY) if last else opening.near(today)
    if start in WEEKDAYS and re.fullmatch(f"{WEEKDAY} next week", end) and (last := deadline(end, today)):
        return _first_after(last - WEEK - DAY, start)
    if start == WEEKDAYS[today.weekday()]:
        return None  # That is today to some people, and next week's to others.
    period = _named(start, today)
    return period[0] if period else None
