"""Parses dates as people say and type them. Words that could mean two days give no date."""

import calendar
import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
FRIDAY = 4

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
# What may surround a deadline without changing its day.
_PADDING = (
    r"\b(?:no later than|at the latest|first thing|(?:the )?(?:end of (?:the )?|close of )(?:day|business)"
    r"|(?:at )?\d\d?(?::\d\d)? ?[ap]m|at \d\d?(?::\d\d)?|eod|(?:this |in the )?(?:morning|afternoon|evening)"
    r"|night|noon|lunch(?:time)?|later|sometime|due|by|before|until|till|on|for|at|the|of|um|uh)\b"
)


@dataclass(frozen=True)
class Written:
    """A calendar date in a text. Each reading is a month and a day: 03/04 has two."""

    start: int
    end: int
    year: int | None
    readings: frozenset[tuple[int, int]]

    def nearest(self, day: dt.date, *, ahead: bool) -> dt.date | None:
        """Return the date.

        With no year given, it is the first on or after the day, or the last on or before it.
        """
        years = (self.year,) if self.year else (day.year, day.year + (1 if ahead else -1))
        for year in years:
            dates = [date for month, number in self.readings if (date := _date(year, month, number))]
            if len(dates) == 1 and (self.year or dates[0] == day or (dates[0] > day) == ahead):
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


def deadline(words: str, held: dt.date) -> dt.date | None:
    """Return the day meant by words such as "by Friday", said in a meeting held on the given day.

    Any number in the words must be in digits.
    """
    said = words.casefold()
    if re.search(r"\bday after tomorrow\W*$", said):
        return held + dt.timedelta(2)
    if re.search(r"\b(after|since|from|last|past|or|not|(days?|weeks?) before)\b", said):
        return None
    if dates := list(written(said)):
        return _on_its_weekday(dates[0].nearest(held, ahead=True), said) if len(dates) == 1 else None
    if re.search(r"\b(by|before|until|till) (this|next) week$", said.rstrip(".!")):
        return None
    bare = " ".join(re.findall(r"\w+", re.sub(_PADDING, " ", said)))
    if bare in ("today", "tonight") or (not bare and re.search(r"\b(this|day|eod|business)\b", said)):
        return held
    return (
        _counted(bare, held) or _weekday(bare, held) or _period_end(bare, held) or _day_of_month(bare, held)
    )


def _counted(bare: str, held: dt.date) -> dt.date | None:
    if bare == "tomorrow":
        return held + dt.timedelta(1)
    if match := re.fullmatch(r"(?:in|within) (a|\d{1,3}) (day|week)s?(?: time)?", bare):
        count = 1 if match[1] == "a" else int(match[1])
        return held + dt.timedelta(count * (7 if match[2] == "week" else 1))
    return None


def _weekday(bare: str, held: dt.date) -> dt.date | None:
    named = re.findall(WEEKDAY, bare)
    if len(named) != 1:
        return None
    this_week = held + dt.timedelta(WEEKDAYS.index(named[0]) - held.weekday())
    next_week = this_week + dt.timedelta(7)
    match " ".join(bare.replace(named[0], "").split()):
        case "" | "coming" | "this coming":
            return this_week if this_week > held else next_week
        case "this" | "this week":
            return this_week if this_week >= held else next_week
        case "next week":
            return next_week
        case "next":
            # Said on a Monday, "next Friday" is this week's to some people and next week's to others.
            return next_week if this_week <= held else None
    return None


def _period_end(bare: str, held: dt.date) -> dt.date | None:
    friday = held + dt.timedelta(FRIDAY - held.weekday())
    if bare in ("end week", "end this week", "this week", "eow"):
        return friday if friday >= held else None
    if bare in ("end next week", "next week"):
        return friday + dt.timedelta(7)
    if bare in ("end month", "end this month", "this month"):
        return _month_end(held)
    if bare == "end next month":
        return _month_end(_month_end(held) + dt.timedelta(1))
    if match := re.fullmatch(f"end ({MONTH})", bare):
        month = MONTHS.index(match[1][:3]) + 1
        return _month_end(dt.date(held.year + (month < held.month), month, 1))
    return None


def _day_of_month(bare: str, held: dt.date) -> dt.date | None:
    if not (match := re.fullmatch(rf"{WEEKDAY}? ?(\d\d?)(?:st|nd|rd|th)", bare)):
        return None
    month = held if int(match[1]) >= held.day else _month_end(held) + dt.timedelta(1)
    return _on_its_weekday(_date(month.year, month.month, int(match[1])), bare)


def _on_its_weekday(date: dt.date | None, said: str) -> dt.date | None:
    """Return the date, unless the words name another weekday.

    If the weekday and the date disagree, one of them was misspoken.
    """
    return date if date and set(re.findall(WEEKDAY, said)) <= {WEEKDAYS[date.weekday()]} else None


def _readings(match: re.Match[str]) -> frozenset[tuple[int, int]]:
    if "either" in match.groupdict():
        either, other = int(match["either"]), int(match["other"])
        return frozenset({(either, other), (other, either)})
    month = match["month"].casefold()
    return frozenset({(int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1, int(match["day"]))})


def _month_end(day: dt.date) -> dt.date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _date(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None
