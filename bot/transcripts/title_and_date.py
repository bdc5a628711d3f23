"""Finds a meeting's title and date in the rows above the speech."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from bot.transcripts import markup, names
from bot.transcripts.text import ends_sentence

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]? )?"
# A date counts where it stands apart, as in "Sync – 5 Jan 2026", and not in "Launch by 5 Jan 2026".
_DATES = [
    re.compile(rf"(?:^|[-–—|,(] ?){_WEEKDAY}{form}(?!\d)", re.I)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)_\d{{6}}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"(?P<day>\d\d?)[-/.](?P<either>\d\d?)[-/.]{_YEAR}",
    )
]
_DATE_FIELD = re.compile(r"(?:meeting )?(?:date.{0,9}|when|time)", re.I)
_TITLE_FIELD = re.compile(r"(?:meeting )?(?:title|subject|topic)|meeting", re.I)
_TOOL_SUFFIX = re.compile(r"(?:-\d{8}(?:_\d{6})?)?-Meeting (?:Recording|Transcript)$|(?: [-–]|:) Transcript$")


def title(header: Sequence[str]) -> str | None:
    rows = _rows(header)
    stated = [
        field[1] for field in map(names.split_label, rows) if field and _TITLE_FIELD.fullmatch(field[0])
    ]
    undated = [row for row in rows[:2] if not any(match.start() == 0 for match in _dates_in(row))]
    opening = [
        row for row in undated[:1] if not (ends_sentence(row) or names.is_heading(row.partition(":")[0]))
    ]
    for row in stated + opening:
        dated = [match.start() for match in _dates_in(row)]
        if name := _TOOL_SUFFIX.sub("", row[: min(dated, default=None)]).strip():
            return name
    return None


def date(header: Sequence[str]) -> dt.date | None:
    """Return the date.

    A date field or a row that opens with one outranks the title, which is often reused.
    """
    rows = _rows(header)
    stated = [field[1] for field in map(names.split_label, rows) if field and _DATE_FIELD.fullmatch(field[0])]
    found = [match for row in stated for match in _dates_in(row)]
    found += [match for row in rows[:5] for match in _dates_in(row) if match.start() == 0]
    found += [match for row in rows[:1] for match in _dates_in(row)]
    return _day(found[0]) if found else None


def _rows(header: Sequence[str]) -> list[str]:
    rows = (" ".join(markup.bare(row).split()) for row in header[:60] if len(row) <= 200)
    return [row for row in rows if row and not markup.is_rule(row)]


def _dates_in(row: str) -> Iterator[re.Match[str]]:
    return (match for form in _DATES if (match := form.search(row)))


def _day(match: re.Match[str]) -> dt.date | None:
    day = int(match["day"])
    if "either" in match.groupdict():
        month, day = sorted((day, int(match["either"])))
        if month != day <= 12:
            return None
    else:
        written = match["month"].casefold()[:3]
        month = _MONTHS.index(written) + 1 if written in _MONTHS else int(written) if written.isdigit() else 0
    try:
        return dt.date(int(match["year"]), month, day)
    except ValueError:
        return None
