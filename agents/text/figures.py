"""Finds the figures in a statement that its source does not give. Digits in a name are no figure."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import cached_property

from agents.text.dates import written
from agents.text.numbers import ORDINALS, Number, numbers_in, readings
from agents.text.terms import FILLERS

_REACH = 60
"""Characters on each side of a number in which its name or its unit is looked for."""
_WORD_BEFORE = re.compile(r"(?<!\w)(?P<word>[^\W\d]\w*)(?P<gap>[-‑ ]| ?#)\Z")
_JOINED_BEFORE = re.compile(r"[^\W\d](?:[\d.]*\.)?\Z")
_CURRENCY_BEFORE = re.compile(
    r"\b(?:USD|EUR|JPY|GBP|CNY|AUD|CAD|CHF|HKD|SGD|SEK|KRW|NOK|NZD|INR|MXN|BRL)[-‑ ]?\Z"
)
"""The most traded currencies. Nothing in their form tells "USD 500" from "RFC 500"."""
_SENTENCE_START = re.compile(r"(?:\A|[.!?:;\n])\W*\Z")


class Source:
    """The words that statements are checked against. `labels` are its speakers', such as "Speaker 2"."""

    def __init__(self, text: str, labels: Collection[str] = ()) -> None:
        self._text = re.sub(r"(?i),? \b(um|uh|er)\b,?", "", text)
        self._labels = sorted((one for one in labels if numbers_in(one)), key=len, reverse=True)

    def unsaid(self, statement: str, quoted: str = "") -> list[str]:
        """Return the statement's figures that no reading of the source gives.

        Small numbers come up in any long call. So "60 seconds" is also returned if the `quoted` part has
        other seconds, and the 60 is only said elsewhere, of something else.
        """
        for label in self._labels:
            statement = re.sub(rf"(?<!\w){re.escape(label)}(?!\w)", "someone", statement)
        near, found = Source(quoted), []
        for number in _claimed(statement):
            unit = _unit(statement, number)
            if self._is_in_name(statement, number):
                continue
            if number.value not in self._values:
                found.append(number.words)
            elif (
                unit in near._units
                and number.value not in near._values
                and not self._counts(number.value, unit)
            ):
                found.append(f"{number.words} {_words_after(statement, number)[0]}")
        return list(dict.fromkeys(found))

    def renumbered(self, statement: str) -> list[str]:
        """Return the names that the source has only with other digits: "Postgres 16" for "Postgres 15"."""
        names = {_name(self._text, number).casefold() for number in self._numbers} - {""}
        return [
            number.words
            for number in _claimed(statement)
            if number.value not in self._values and _name(statement, number).casefold() in names
            if self._is_in_name(statement, number)
        ]

    def _is_in_name(self, statement: str, number: Number) -> bool:
        """Return whether the digits are joined to letters, as in "v2", or follow a name: "DevNet 8"."""
        before = statement[max(number.start - _REACH, 0) : number.start]
        # No name has its thousands set apart.
        if not number.words[0].isdigit() or "," in number.words or _CURRENCY_BEFORE.search(before):
            return False
        if _JOINED_BEFORE.search(before):
            return True
        if not (match := _WORD_BEFORE.search(before)) or self._is_measure(statement, number):
            return False
        word = match["word"]
        if match["gap"] != " ":
            return True
        if any(map(str.isdigit, word)):
            return False  # "P95" is a whole name already.
        if word[1:] != word[1:].lower():
            return True
        # Any word has a capital at the start of a sentence.
        opens = _SENTENCE_START.search(statement[: number.start - len(word) - 1])
        return word[0].isupper() and (not opens or f" {word}" in self._proper_nouns)

    def _is_measure(self, statement: str, number: Number) -> bool:
        """Return whether it is part of a date, or comes with a unit: "5GB", "99%", or one in the source."""
        if any(date.start <= number.start < date.end for date in written(statement)):
            return True
        joined = re.match(r"[^\W\d]|%", statement[number.end :]) or not number.words[-1].isdigit()
        return bool(joined) or _unit(statement, number) in self._units

    def _counts(self, value: Decimal, unit: str) -> bool:
        """Return whether the source has the unit soon after that number, as in "three of the clients"."""
        return any(
            unit in map(_singular, _words_after(self._text, number)) for number in self._by_value[value]
        )

    @cached_property
    def _numbers(self) -> list[Number]:
        return numbers_in(self._text)

    @cached_property
    def _by_value(self) -> defaultdict[Decimal, list[Number]]:
        found = defaultdict(list)
        for number in self._numbers:
            found[number.value].append(number)
        return found

    @cached_property
    def _values(self) -> set[Decimal]:
        return readings(self._text)

    @cached_property
    def _units(self) -> set[str]:
        """The words that follow a quantity."""
        counts = (one for one in _claimed(self._text) if not _name(self._text, one)[:1].isupper())
        return {_unit(self._text, number) for number in counts} - {""}

    @cached_property
    def _proper_nouns(self) -> set[str]:
        return set(re.findall(r"(?<=[\w,]) [A-Z]\w+", self._text))


def unsaid(statement: str, text: str, labels: Collection[str] = ()) -> list[str]:
    """Return the numbers in a statement that a short text lacks, or has otherwise."""
    source = Source(text, labels)
    return list(dict.fromkeys((*source.unsaid(statement), *source.renumbered(statement))))


def _claimed(text: str) -> Iterator[Number]:
    # These words seldom count anything: "one of the", "the first screen", "per second", "zero downtime".
    return (one for one in numbers_in(text) if one.value and one.words.casefold() not in ("one", *ORDINALS))


def _name(text: str, number: Number) -> str:
    """Return the letters that come just before a number."""
    match = re.search(r"([^\W\d]+)[-‑ #]?\Z", text[max(number.start - _REACH, 0) : number.start])
    return match[1] if match else ""


def _words_after(text: str, number: Number) -> list[str]:
    return re.findall(r"[^\W\d]+", text[number.end : number.end + _REACH])[:4]


def _unit(text: str, number: Number) -> str:
    """Return the word that a number counts, or an empty string."""
    match = re.match(r"[- ]([^\W\d]+)", text[number.end : number.end + _REACH])
    return _singular(match[1]) if match and match[1].casefold() not in FILLERS else ""


def _singular(word: str) -> str:
    return word.casefold().removesuffix("s")
