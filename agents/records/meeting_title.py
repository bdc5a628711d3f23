"""Finds a title for a meeting before any model has read it."""

import re
from collections.abc import Sequence

from agents.text import clipped
from agents.text.dates import WEEKDAY, written

MEETING = (
    r"(?:meeting|call|sync|stand-?up|review|retro|planning|kick-?off|workshop|session|interview|demo"
    r"|transcript|recording|recorded|notes|met)"
)
_ANY_MEETING = frozenset(
    "meeting call audio video recording transcript transcription captions subtitles saved chat notes text "  # noqa: SIM905
    "new untitled document file copy of by standard input output zoom teams meet gemini otter ai gmt".split()
)
_MEET_CODE = r"^[a-z]{3}[- ][a-z]{4}[- ][a-z]{3} (?=\(.*gmt)"
_INTRODUCTION = (
    r"(?:(?:here(?:['’]s| is| are)|this is|attached is|fyi)\W+)?(?:the )?"
    r"(?:(?:transcript|recording|notes|minutes) (?:of|from|for) |from )?"
    rf"(?:(?:the|our|last|(?:today|yesterday|{WEEKDAY}|this \w+|week)['’]s) )*"
)
_NOT_A_NAME = {
    "please",
    "pls",
    "for",
    "to",
    "needs",
    "can",
    "could",
    "i",
    "we",
    "you",
    "a",
    "is",
    "was",
    "next",
}


def in_comment(comment: str) -> str:
    """Return the name with which a comment begins: "Billing sync", from "the billing sync on Tuesday".

    A few words are a name only if they end in a word for a meeting, and are not a sentence.
    """
    first = re.split(r"[.!;:,(]\s|\s[-–—(]|\n", comment[:300].strip() + " ")[0]
    first = first[: min((date.start for date in written(first)), default=None)]
    after = rf"(?: (?:from|on|of|last|today|yesterday|this|{WEEKDAY})\b[^?]*)?"
    name = (
        rf"{_INTRODUCTION}((?:[\w&/#.+-]+ ){{1,4}}?{MEETING}(?: #?\d+)?(?: with(?: [\w&-]+){{1,3}}?)?){after}"
    )
    found = re.fullmatch(name, first.strip(), re.IGNORECASE)
    only_its_kind = found and re.fullmatch(rf"(?i)(client|coach(ing)?|team|{MEETING}) {MEETING}", found[1])
    if not found or only_its_kind or _NOT_A_NAME.intersection(found[1].casefold().split()):
        return ""
    return found[1][:1].upper() + found[1][1:]


def in_file_name(filename: str) -> str:
    name = re.sub(
        r"(?i)(\.(transcript|cc|vtt|srt|sbv|txt|md|docx|json|tsv|csv))+$| \(\d+\)(?=\.)", "", filename
    )
    name = re.sub(
        r"(?i)(\.transcript|\.cc)+$|GMT\d{8}-\d{6}|\d{8}_\d{6}|(?<=\d )\d\d\.\d\d\.\d\d\b", " ", name
    )
    for date in sorted((date for date in written(name) if date.year), key=lambda date: -date.start):
        name = f"{name[: date.start]} {name[date.end :]}"
    # In a name that has spaces, a hyphen belongs to its word: "Kick-off call".
    name = re.sub(r"_" if " " in filename else r"[_-]", " ", name)
    name = re.sub(r"(?i)\b(meeting )?(recording|transcript|saved closed caption)\b|\(\s*\)", " ", name)
    name = " ".join(name.split()).strip("-–,. ")
    return name[:1].upper() + name[1:]


def is_meaningful(title: str) -> bool:
    """Return whether a title has a word of its own, and not only codes and what tools call any meeting."""
    words = re.findall(r"[^\W_]+", re.sub(_MEET_CODE, "", title.casefold()))
    return any(len(word) > 1 and not re.search(r"\d", word) and word not in _ANY_MEETING for word in words)


def who_spoke(speakers: Sequence[str]) -> str:
    names = [clipped(name, 40) for name in speakers]
    if len(names) > 3:
        names[2:] = [f"{len(names) - 2} others"]
    if len(names) > 1:
        return f"Call with {', '.join(names[:-1])} and {names[-1]}"
    return f"Call with {names[0]}" if names else "Call with unnamed speakers"
