"""Finds a meeting's title and date in the rows above the speech."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from bot.transcripts import markup, names
from bot.transcripts.text import TRANSCRIPT, ends_sentence, names_a_tool

_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]? |(?P<weekday>[^\W\d]{2,12})\.?,? (?=\d\d?\.? ))?"
)
_OF = r"(?:(?:of|de) )?"
# A date counts where it stands apart, as in "Sync – 5 Jan 2026", and not in "Launch by 5 Jan 2026".
_APART = r"(?:^|[-–—|,(·•] ?|(?<=\w) (?:on |(?=(?:\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{4})$)))"
_DATES = [
    re.compile(rf"{_APART}{_WEEKDAY}{form}(?!\d)", re.I)
    for form in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)_\d{{6}}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}[ -]{_OF}{_MONTH},?[ -]{_OF}{_YEAR}",
        rf"(?P<day>\d\d?)[-/.](?P<either>\d\d?)[-/.]{_YEAR}",
        rf"{_MONTH} {_DAY}(?![\w:.]|,? \d{{4}})",
        rf"{_DAY} {_OF}{_MONTH}(?!\w|\.?,? {_OF}\d{{4}})",
    )
]
_ENGLISH = "january february march april may june july august september october november december"
_LANGUAGES = "en de es fr pt it nl pl cs sv da nb fi tr ru uk el ro hu id"
_NOT_THE_MEETINGS = re.compile(r"next|previous|last|due|deadline|launch|release|follow", re.I)
_DATE_FIELD = re.compile(r"(?:meeting )?(?:date.{0,9}|when|time)", re.I)
_TITLE_FIELD = re.compile(r"(?:meeting )?(?:title|subject|topic)|meeting", re.I)
_TOOL_SUFFIX = re.compile(
    r"-\d{8}_\d{6}-.{0,60}$|(?:-\d{8})?-Meeting (?:Recording|Transcript)$"
    rf"|(?: [-–]|:) {TRANSCRIPT}\w{{0,10}}$",
    re.I,
)


class Day(NamedTuple):
    year: int | None
    month: int
    day: int


def title(header: Sequence[str]) -> str | None:
    rows = _rows(header)
    stated = [
        field[1] for field in map(names.split_label, rows) if field and _TITLE_FIELD.fullmatch(field[0])
    ]
    opening = [row for row in rows[:4] if not _is_label_or_advert(row)][:2]
    undated = [name for row in opening if (name := _without_date(row))]
    likely = [
        row
        for row in undated[:1]
        if not (ends_sentence(row) or names.is_heading(row.partition(":")[0]) or row[0] in "[-<{")
    ]
    return next(filter(None, [*map(_without_date, stated), *likely]), None)


def _is_label_or_advert(row: str) -> bool:
    """Return whether a row only names the kind of document, as "📝 Notes" does, or the tool that wrote it."""
    icon = not row[0].isalnum() and len(row.split()) <= 3 and row[1:2] == " "
    return icon or (len(row) <= 2 and row.isupper()) or names_a_tool(_TOOL_SUFFIX.sub("", row))


def _without_date(row: str) -> str:
    """Return what stands before a row's date, or else after it."""
    row = _TOOL_SUFFIX.sub("", row)
    first = min((match for match, _ in _dates_in(row)), key=re.Match.start, default=None)
    if first and first.start() == 0:
        after = re.search(r" [-–—|:] (\D.*)", row[first.end() :])
        return after[1] if after else ""
    return row[: first.start()].strip(" ,") if first else row.strip()


def day(header: Sequence[str]) -> Day | None:
    """Return the meeting's day.

    A date field or a row that opens with one outranks the title, which is often reused.
    """
    rows = _rows(header)
    fields = [field for field in map(names.split_label, rows) if field]
    stated = [value for label, value in fields if _DATE_FIELD.fullmatch(label)]
    found = [date for row in stated for date in _dates_in(row)]
    found += [date for row in rows[:5] for date in _dates_in(row) if date[0].start() == 0]
    found += [
        date for at, row in enumerate(rows[:3]) for date in _dates_in(row) if _dates_the_meeting(date[0], at)
    ]
    # In another language, the date field is the one that holds a date. Of several, none is sure.
    others = [
        date
        for label, value in fields[:6]
        if " " not in label and not _NOT_THE_MEETINGS.match(label)
        for date in islice(_dates_in(value), 1)
        if date[0].start() == 0 and date[0].groupdict().get("year")
    ]
    found += others if len(others) == 1 else []
    match, month = min(found, key=lambda date: not date[0].groupdict().get("year"), default=(None, 0))
    return _day(match, month) if match else None


def _dates_the_meeting(date: re.Match[str], place: int) -> bool:
    """Return whether a date within one of the first rows is the meeting's, as in "Recorded on 5 Jan 2026"."""
    before = date.string[: date.start()]
    if not date[0].startswith(" "):
        return place == 0
    told = ends_sentence(date.string) and not names_a_tool(before)
    return not (told or _NOT_THE_MEETINGS.search(before)) and (place == 0 or len(before.split()) == 1)


def _rows(header: Sequence[str]) -> list[str]:
    rows = (" ".join(markup.plain(row).split()) for row in header[:60] if len(row) <= 200)
    return [row for row in rows if row and not markup.is_rule(row)]


def _dates_in(row: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each date with its month, which is 0 if the two numbers could be either."""
    for form in _DATES:
        if (match := form.search(row)) and (not match["weekday"] or is_weekday(match["weekday"])):
            written = match.groupdict().get("month") or "0"
            if written.isdecimal():
                yield match, int(written)
            elif month := _month(written.casefold(), anywhere="year" in form.groupindex):
                yield match, month


def _month(word: str, anywhere: bool) -> int | None:
    """Return the month that a word names. Without a year beside it, only an English one is likely."""
    english = next(
        (n for n, name in enumerate(_ENGLISH.split(), 1) if word in (name, name[:3], name[:4])), None
    )
    return english or (_calendar_words()[0].get(word) if anywhere else None)


def is_weekday(word: str) -> bool:
    return word.casefold() in _calendar_words()[1]


@cache
def _calendar_words() -> tuple[dict[str, int], set[str]]:
    """Return the names of the months, and of the weekdays, in the common languages."""
    from babel import Locale  # Slow to load, and most dates are English or numbers.

    months, weekdays = dict[str, int](), set[str]()
    for locale in map(Locale, _LANGUAGES.split()):
        for width in ("wide", "abbreviated"):
            months |= {name.casefold().rstrip("."): n for n, name in locale.months["format"][width].items()}
            weekdays |= {name.casefold().rstrip(".") for name in locale.days["format"][width].values()}
    return months, weekdays


def _day(match: re.Match[str], month: int) -> Day | None:
    day, year = int(match["day"]), int(match.groupdict().get("year") or 0)
    if "either" in match.groupdict():
        # Nobody writes the month first with full stops.
        other = int(match["either"])
        dotted = match[0][-5] == "." and other <= 12
        month, day = (other, day) if dotted else sorted((day, other))
        if month != day <= 12 and not dotted:
            return None
    try:
        dt.date(year or 2000, month, day)
    except ValueError:
        return None
    return Day(year or None, month, day)
