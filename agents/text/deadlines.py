"""Turns a deadline's words into a date that is right, or into none."""

import calendar
import datetime as dt
import re
import unicodedata

from agents.text.dates import MONTH, WEEKDAY
from agents.text.deadline_form import Deadline
from agents.text.deadline_phrases import DOUBT, NAMES_A_TIME, parse
from agents.text.numbers import in_digits

_WHOLE_MONTH = rf"(?:(?:by|before|until|in) )?{MONTH},?(?: 20 ?\d\d)?\W*"


def deadline(words: str, held: dt.date, form: Deadline | None = None) -> dt.date | None:
    """Return the day meant by words such as "by Friday", said on the given day.

    `form` is a model's reading of them. Where the plain rules read them too, both must give the same day.
    """
    if own := parse(words):
        day = own.resolve(held)
        return day if not form or form.resolve(held) == day else None
    return form.resolve(held) if form and _fits(form, words) else None


def _fits(form: Deadline, words: str) -> bool:
    """Return whether a model's form agrees with all that code can read of the words."""
    english = bool(re.search(NAMES_A_TIME, in_digits(words)))
    said = _plain(words, english)
    if re.search(DOUBT, said) or re.fullmatch(_WHOLE_MONTH, said):
        return False
    said = said.replace(_plain(form.time, english), " ", 1)
    months = {
        number for number in range(1, 13) if re.search(rf"\b{calendar.month_name[number].lower()}\b", said)
    }
    periods = () if form.count else re.findall(r"\b(week|month)s?\b", said)
    return (
        set(re.findall(WEEKDAY, said)) <= {form.weekday}
        and months <= {form.month}
        and all(period in f"{form.start} {form.which}".split() for period in periods)
        and (
            not re.search(r"\bnext\b", said) or form.which.startswith("next") or bool(form.day or form.count)
        )
        and _has_the_numbers(form, said)
    )


def _has_the_numbers(form: Deadline, said: str) -> bool:
    """Return whether the form has each number that was said, and no year that was not."""
    numbers = {int(digits) for digits in re.findall(r"\d{1,9}", said)}
    year = {form.year, form.year % 100} - {0}
    # With slashes or dashes, 3/4 has two readings. With points, the day comes first.
    if pair := re.search(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)(?!\d)", said):
        first, second = int(pair[1]), int(pair[3])
        if first != second and max(first, second) <= 12 and (pair[2] != "." or first != form.day):
            return False
    return numbers <= {form.day, form.month, abs(form.count), *year} - {0} and bool(numbers & year) == bool(
        year
    )


def _plain(words: str, english: bool) -> str:
    """Normalise words. Only in English are numbers spelled out: the Polish "ten" means this."""
    said = unicodedata.normalize("NFKC", words).casefold()
    return in_digits(said) if english else said
