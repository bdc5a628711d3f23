"""Tidies spoken English enough to be searched for phrases."""

import re
from collections.abc import Iterator

_FILLER = r"\b(?:u+m+|u+h+|erm?|hmm+|mm+(?:-hmm)?|you know,|i mean,|like,)(?![\w-])[,.]?"
_BOUNDARY = r"(?<=[.!?]) |, (?:so|and then)… "
_STUTTER = r"\b([a-z']+(?: [a-z']+){0,2})(?:[,…]? \1(?![\w'-]))+"
_LEAD_IN = r"^(?:(?:okay|ok|'kay|so|and|well|yeah|yes|right|alright|oh|but|then)(?![\w'-])\W*)+"
_TRAILING_OFF = r"(?:[ ,]+(?:and|but|so|or|then|yeah|because))*[ ,…]*$"
_EMPTY = (
    "a an the it its it's this that that's these those them there here to of for on in at with and or but so "
    "then be is are do have one some something thing things kind sort just also too now well very really i "
    "we you i'm okay yeah like as no not all again sorry please"
)


def sentences(speech: str) -> Iterator[str]:
    """Split speech into sentences, without the fillers and stutters that would hide a phrase."""
    speech = re.sub(_FILLER, "", speech.replace("’", "'"), flags=re.IGNORECASE)
    speech = re.sub(r"\b(gon|wan)na\b", lambda m: "going to" if m[1] == "gon" else "want to", speech)
    for sentence in re.split(_BOUNDARY, " ".join(speech.split())):
        sentence = re.sub(_STUTTER, r"\1", sentence, flags=re.IGNORECASE)
        sentence = re.sub(_LEAD_IN, "", sentence, flags=re.IGNORECASE)
        if sentence := re.sub(_TRAILING_OFF, "", sentence):
            yield sentence


def substance(text: str) -> frozenset[str]:
    """Return the words that say what a sentence is about."""
    return frozenset(re.findall(r"[\w']{2,}|\d", text.casefold())) - frozenset(_EMPTY.split())


def is_english(speech: str) -> bool:
    """Return whether enough words are such as "the" and "that". Other languages share the shorter ones."""
    words, empty = re.findall(r"[\w']+", speech.replace("’", "'").casefold()), set(_EMPTY.split())
    return sum(len(word) > 2 and word in empty for word in words) >= len(words) / 15


def search(pattern: str, text: str) -> re.Match[str] | None:
    """Search for whole words, in any case."""
    return re.search(rf"(?<![\w'-])(?:{pattern})(?!\w)", text.replace("’", "'"), re.IGNORECASE)


def says(pattern: str, text: str) -> str | None:
    match = search(pattern, text)
    return match[0] if match else None
