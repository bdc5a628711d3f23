"""Tells the correction of a misheard term, such as "cue" to "Queue", from other changes to a statement."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from agents.text.dates import MONTH, WEEKDAY
from agents.text.numbers import numbers_in
from agents.text.terms import FILLERS, folded

MAX_WORDS = 3
ALIKE = 0.75
"""The share of their sounds, or of their letters, that a term and its mishearing have in common."""
_WORD = re.compile(r"\w+(?:[-.]\w+)*(?:['’]t\b)?")
_SOUNDS = {
    "ph": "f",
    "[cs]h": "S",
    "c(?=[eiy])|z": "s",
    "ck|[cq]": "k",
    "x": "ks",
    "y": "i",
    r"(?<=.)[hw]": "",
}

Words = list[re.Match[str]]


def corrections(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield what was heard and what was meant, for each term that the edit has replaced by a similar one."""
    old, new = list(_WORD.finditer(before)), list(_WORD.finditer(after))
    ours, theirs = ([word[0].casefold() for word in words] for words in (old, new))
    for change, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if change == "replace":
            ways = _pairings(old[i:j], new[k:m])
            yield from max(([one for pair in way if (one := _correction(*pair))] for way in ways), key=len)


def _pairings(was: Words, now: Words) -> Iterator[list[tuple[Words, Words]]]:
    """Yield ways to pair old words with new ones, as neighbours may have changed for reasons of their own."""
    if len(was) == len(now):
        yield [([one], [other]) for one, other in zip(was, now, strict=True)]
    yield [(was, now)]
    for cut in (1, -1) if len(was) > 1 and len(now) > 1 else ():
        yield [(was[:cut], now[:cut]), (was[cut:], now[cut:])]


def replaced(text: str, heard: str, meant: str) -> str:
    """Return the text with the term corrected wherever it stands as words of its own."""
    return re.sub(rf"(?i)(?<![\w-]){re.escape(heard)}(?![\w-])", lambda _: meant, text)


def _correction(was: Words, now: Words) -> tuple[str, str] | None:
    heard, meant = (words[0].string[words[0].start() : words[-1].end()] for words in (was, now))
    if max(len(was), len(now)) > MAX_WORDS or _changes_meaning(heard, meant):
        return None
    opens_sentence = re.search(r"(\A|[.!?:])\W*\Z", now[0].string[: now[0].start()])
    named = any(map(str.isupper, meant[1:] if opens_sentence else meant))
    ours, theirs = _sound(heard), _sound(meant)
    if named or len(was) != len(now):
        consonants = (re.sub(r"(?<=.)[aeiou]", "", re.sub(r"^[aeiou]", "a", one)) for one in (ours, theirs))
        alike = _are_alike(*consonants) or _are_alike(_letters(heard), _letters(meant))
    else:
        # Ordinary words that only nearly sound the same, such as "must" and "most", mean different things.
        alike = ours == theirs
    return (heard, meant) if alike else None


def _changes_meaning(heard: str, meant: str) -> bool:
    """Return whether it changes a figure, a day or a word of grammar, or only adds or drops some letters."""
    short, long = sorted((_letters(heard), _letters(meant)), key=len)
    figures = [[number.value for number in numbers_in(text)] for text in (heard, meant)]
    return (
        figures[0] != figures[1]
        or (short != long and short in long)
        or any(folded(text) in FILLERS for text in (heard, meant))
        or bool(re.search(rf"(?i)\b({WEEKDAY}|{MONTH})\b|['’]t\b", f"{heard} {meant}"))
    )


def _are_alike(one: str, other: str) -> bool:
    return one[:1] == other[:1] and SequenceMatcher(None, one, other).ratio() >= ALIKE


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def _sound(text: str) -> str:
    """Spell English words roughly as they sound, so that "cache" is "cash"."""
    sound = _letters(text)
    for spelling, spoken in _SOUNDS.items():
        sound = re.sub(spelling, spoken, sound)
    sound = re.sub(r"([aeiou])[aeiou]+", r"\1", sound)
    return re.sub(r"(.)\1+", r"\1", re.sub(r"(?<=..)e$", "", sound))
