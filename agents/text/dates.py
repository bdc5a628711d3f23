"""Finds calendar dates in text, as people type them."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?P<year>20\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_LAYOUTS = (
    rf"{_YEAR}(?P<gap>[-/._ ]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)",
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<either>\d\d?)[-/._](?P<other>\d\d?)[-/._]{_YEAR}",
    rf"(?<![a-z])(?P<month>{MONTH})\.?[-_ ]?(?:the )?{_DAY}(?:,?[-_ ]{_YEAR})?(?![a-z]|:\d)",
    rf"{_DAY}[-_ ]?(?:of )?(?P<month>{MONTH})(?![a-z])(?:\.?,?[-_ ]?{_YEAR})?",
)


@dataclass(frozen=True)
class Written:
    """A calendar date in a text. Each reading is a month and a day: 03/04 has two."""

    start: int
    end: int
    year: int | None
    readings: frozenset[tuple[int, int]]

    def last_by(self, day: dt.date) -> dt.date | None:
        """Return the date. With no year given, it is the last on or before the day."""
        years = (self.year,) if self.year else (day.year, day.year - 1)
        for year in years:
            dates = [date for month, number in self.readings if (date := valid_date(year, month, number))]
            if len(dates) == 1 and (self.year or dates[0] <= day):
                return dates[0]
        return None


def written(text: str) -> Iterator[Written]:
    """Yield the calendar dates in a text, those with a year first."""
    matches = [m for layout in _LAYOUTS for m in re.finditer(rf"(?<!\d){layout}(?!\d)", text, re.IGNORECASE)]
    taken: set[int] = set()
    for match in sorted(matches, key=lambda match: (not match["year"], match.start())):
        if taken.isdisjoint(range(*match.span())):
            taken.update(range(*match.span()))
            yield Written(*match.span(), int(match["year"]) if match["year"] else None, _readings(match))


def _readings(match: re.Match[str]) -> frozenset[tuple[int, int]]:
    if "either" in match.groupdict():
        either, other = int(match["either"]), int(match["other"])
        return frozenset({(either, other), (other, either)})
    month = match["month"].casefold()
    return frozenset({(int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1, int(match["day"]))})


def valid_date(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None
