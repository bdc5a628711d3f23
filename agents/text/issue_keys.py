"""Finds the issues that a text names, by a key that is typed or one that is spoken."""

import re
from collections.abc import Iterator, Sequence

from agents.text.numbers import ORDINALS, numbers_in

_ANY_HOME = r"\b(?:issue|ticket|bug)"


def keys_in(text: str, homes: Sequence[str]) -> list[str]:
    """Return the keys that the text may name, in its order: TASK-240, "task two forty", "issue 12", #12.

    A number that is given with no home could be any home's.
    """
    text = re.sub(r"(?i)\boh\b", "zero", text)
    found = ((at, home, number) for home in homes for at, number in _numbers_of(home, text))
    return list(dict.fromkeys(f"{home}{'#' if '/' in home else '-'}{n}" for _, home, n in sorted(found)))


def _numbers_of(home: str, text: str) -> Iterator[tuple[int, str]]:
    if "/" in home:
        name = re.escape(home.partition("/")[2])
        own = rf"(?<![\w.-]){re.escape(home)}(?:#|/issues/)|(?<![\w./-])(?:{name})?#"
    else:
        own = rf"(?<![\w-]){'[. ]{0,2}'.join(map(re.escape, home))}\.?(?:-| dash | number | ?)"
    for lead in re.finditer(rf"(?i){own}|{_ANY_HOME}(?: number)? #?", text):
        if number := _number_at_start(text[lead.end() : lead.end() + 80]):
            yield lead.start(), number


def _number_at_start(text: str) -> str:
    """Return the digits that begin the text. Those in words run together, as "two forty" is 240."""
    if typed := re.match(r"\d+\b(?![.,]\d)", text):
        return typed[0].lstrip("0")
    digits, end = "", 0
    for number in numbers_in(text):
        follows = text[end : number.start] in ((" ", "-") if digits else ("",))
        if not follows or number.words[0].isdigit() or number.words.lower() in ORDINALS:
            break
        digits, end = f"{digits}{number.value}", number.end
    return digits.lstrip("0") if digits.isdecimal() else ""
