"""The typed form of a deadline, and the day that it means. Plain rules or a model fill it in."""

import calendar
import datetime as dt
from typing import Literal

from pydantic import BaseModel, Field

from agents.text.dates import WEEKDAYS, valid_date

DAY, WEEK, YEAR = dt.timedelta(1), dt.timedelta(7), dt.timedelta(365)
FRIDAY, SUNDAY = 4, 6
RECENT = dt.timedelta(90)
"""A date with no year that is this far behind may mean the one that has passed, and not next year's."""
JUST_PASSED = 3
"""The same, in days, for a day with no month."""
LARGEST_COUNT = 366
MOST_YEARS_AHEAD = 10

Start = Literal[
    "unclear", "today", "weekday", "date", "end of week", "end of month", "end of quarter", "end of year"
]
Which = Literal["", "this", "next", "this week", "next week", "this month", "next month"]
Weekday = Literal["", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Unit = Literal["days", "business days", "weeks", "months"]


class Deadline(BaseModel, frozen=True):
    """Only what a deadline's words say, in any language. Code works out the date."""

    start: Start = Field(
        description='The day named, or counted from: tomorrow is today with count 1, and "during next week" '
        "is that week's end. Unclear unless all the words fix one day, so for alternatives, ranges, "
        'conditions, negations, approximations, events, "by next week", and what this can\'t hold.'
    )
    which: Which = Field("", description='As said. A weekday with "end of day" is this.')
    weekday: Weekday = ""
    # A plain default would be spelled out in the schema, which every meeting pays for.
    day: int = Field(default_factory=int)
    month: int = Field(default_factory=int)
    year: int = Field(default_factory=int)
    count: int = Field(default_factory=int, description="Units after the start. Negative for before.")
    unit: Unit = "days"
    time: str = Field("", description="Any time of day, word for word.")

    def resolve(self, held: dt.date) -> dt.date | None:
        """Return the day meant if this was said on the given one. None if that is in doubt, or has passed."""
        if abs(self.count) > LARGEST_COUNT or self.year > held.year + MOST_YEARS_AHEAD:
            return None
        if not (start := self._start(held)) or start < held or not self._is_in_its_period(start, held):
            return None
        day = self._counted_from(start)
        return day if day and day >= held and (self._is(start) or self._is(day)) else None

    def _is(self, date: dt.date) -> bool:
        """Return whether all that was named fits the date. If not, something was misspoken."""
        named = (self.weekday, self.day, self.month, self.year)
        actual = (WEEKDAYS[date.weekday()], date.day, date.month, date.year)
        return all(not said or said == true for said, true in zip(named, actual, strict=True))

    def _is_in_its_period(self, start: dt.date, held: dt.date) -> bool:
        """Return whether the day is in the week, month or year that `which` speaks of."""
        ahead = self.which.startswith("next")
        if self.which.endswith("week"):
            return start - start.weekday() * DAY == held - held.weekday() * DAY + ahead * WEEK
        if self.which.endswith("month"):
            return _month_end(start, 0) == _month_end(held, ahead)
        if ahead and self.month and not self.weekday:
            return start.year > held.year
        if ahead and self.start in ("today", "date") and not self.weekday:
            return start > _month_end(held, 0)
        return True

    def _start(self, held: dt.date) -> dt.date | None:
        ahead = self.which.startswith("next")
        match self.start:
            case "today":
                return held
            case "weekday" if self.weekday:
                return self._weekday(held)
            case "date" | "end of month" if self.month:
                return self._in_named_month(held)
            case "date":
                return self._day_of_month(held)
            case "end of week":
                return _in_week(held, FRIDAY, ahead)
            case "end of month":
                return _month_end(held, ahead)
            case "end of quarter":
                return _month_end(held, -held.month % 3 + 3 * ahead)
            case "end of year":
                return valid_date(self.year or held.year + ahead, 12, 31)
        return None

    def _weekday(self, held: dt.date) -> dt.date | None:
        number = WEEKDAYS.index(self.weekday)
        first = held + (number - held.weekday()) % 7 * DAY
        match self.which:
            case "" if first == held:
                return None  # That is today to some people, and next week's to others.
            case "" | "this":
                return first
            case "next" if number > held.weekday():
                return None  # That is this week's to some people, and next week's to others.
            case "next" | "next week" | "this week":
                return _in_week(held, number, self.which != "this week")
        return None

    def _in_named_month(self, held: dt.date) -> dt.date | None:
        for year in [self.year] if self.year else range(held.year - 1, held.year + 2):
            first = valid_date(year, self.month, self.day if self.start == "date" else 1)
            date = first and (first if self.start == "date" else _month_end(first, 0))
            if date and date >= held - RECENT:
                return date if self.year or date < held + YEAR else None
        return None

    def _day_of_month(self, held: dt.date) -> dt.date | None:
        passed = self.day < held.day - JUST_PASSED and self.which != "this month"
        month = _month_end(held, passed or self.which == "next month")
        return valid_date(month.year, month.month, self.day)

    def _counted_from(self, day: dt.date) -> dt.date | None:
        if self.unit == "months":
            month = _month_end(day, self.count)
            at_end = self.start in ("end of month", "end of quarter", "end of year")
            return month if at_end else valid_date(month.year, month.month, day.day)
        if self.unit != "business days":
            return day + self.count * (WEEK if self.unit == "weeks" else DAY)
        step = DAY if self.count > 0 else -DAY
        for _ in range(abs(self.count)):
            day += step
            while day.weekday() > FRIDAY:
                day += step
        return day


UNCLEAR = Deadline(start="unclear")


def _in_week(held: dt.date, weekday: int, ahead: int) -> dt.date | None:
    # Sunday ends the week for some people, and begins it for others.
    return None if held.weekday() == SUNDAY else held + (weekday - held.weekday()) * DAY + ahead * WEEK


def _month_end(day: dt.date, ahead: int) -> dt.date:
    year, month = divmod(day.year * 12 + day.month - 1 + ahead, 12)
    return dt.date(year, month + 1, calendar.monthrange(year, month + 1)[1])
