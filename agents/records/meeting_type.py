"""Reads a meeting's type from its upload. A wrong guess loses requirements, so a word must name the meeting.

"Coaching session" and "call with our mentor" do. "Coaching feature" and "prep for the stand-up" don't.
"""

import re
from collections.abc import Iterable
from typing import Literal

from agents.text.dates import WEEKDAY, written

MeetingType = Literal["team", "client", "coach", "stand-up"]

_NAMES: dict[MeetingType, str] = {
    "team": r"team|(?:sprint )?(?:planning|retro|retrospective|refinement)|sprint review",
    "client": r"clients?|customers?",
    "coach": r"coach(?:es|ing)?|mentor(?:s|ing|ship)?",
    "stand-up": r"stand ?up|daily scrum|daily huddle",
}
_MEETING = r"(?:meeting|mtg|call|session|sync|check ?in|catch ?up|1on1|one on one|office hours)"
_PADDING = (
    r"(?:hi|hello|hey|all|everyone|folks|fyi|please|thanks|here|this|that|it|s|is|was|a|an|the|our|my|from|of"
    r"|and|just|had|we|i|today|yesterday|last|week|morning|afternoon|daily|weekly|biweekly|fortnightly"
    r"|monthly|first|second|third|final|transcript|recording|notes|minutes|captions?|closed|saved|copy|cc"
    r"|attached|zoom|teams|meet|webex|gmt|utc|am|pm|kind|type|by gemini"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    rf"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|{WEEKDAY}|[a-z]{{0,3}}\d\w*"
    r"|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
)
_WHOSE = (
    r"(?:(?:\w+ )?(?:team|squad)|eng|engineering|dev|backend|frontend|platform|mobile|product|project"
    r"|agile|career|startup)"
)
_ANOTHER_MEETING = (
    r"\b(?:planning|retro\w*|review|refinement|grooming|workshop|kick ?off|demo|interview|design|roadmap"
    r"|requirements?|features?|specs?|bugs?|topics?|agenda|about|re|discussed|prep\w*)\b"
)
_ANOTHER_DAY = r"\b(?:tomorrow|next|upcoming|later|moved|cancell?ed|postponed|will|then|plus)\b"
_NO_PERSON = rf"\b(?:ai|bot|notetaker|assistant|room|team|{_MEETING})\b|{_ANOTHER_MEETING}"
LONGEST = 1000
"""The most characters of a comment that are read."""
_SENTENCE_END = r"[.!?](?:\s|$)|\n"
_CLAUSE_END = rf"{_SENTENCE_END}|[;:,](?:\s|$)|[()\[\]|–—]|\s-\s"
_ENDINGS = r"(?i)(\.(transcript|cc|vtt|srt|sbv|txt|md|docx|json|tsv|csv))+$"


def type_of(filename: str, comment: str, speakers: Iterable[str] = ()) -> MeetingType:
    """Return a meeting's type, going by its comment and then its file's name.

    In doubt it is a team meeting, whose route leaves no requirement out.
    """
    humans = (one for one in map(_words, speakers) if not re.search(_NO_PERSON, one))
    people = {word for one in humans for word in one.split() if not type_called(word)}
    named = _named(comment[:LONGEST], people) or _named(re.sub(_ENDINGS, "", filename), people)
    denial = rf"\b(?:not|no|isn t|wasn t) (?:(?:really|just|a|an|the|our) )*(?:{_NAMES[named or 'team']})\b"
    return "team" if not named or re.search(denial, _words(comment)) else named


def type_called(word: str) -> MeetingType | None:
    """Return the type that an answer to "which type?" names. No word in such an answer can be a topic."""
    words = _words(word)
    return next((one for one in _NAMES if re.fullmatch(rf"(?:{_NAMES[one]})(?: {_MEETING})?", words)), None)


def _named(text: str, people: set[str]) -> MeetingType | None:
    for date in sorted(written(text), key=lambda date: -date.start):
        text = f"{text[: date.start]} 0 {text[date.end :]}"
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{4})(?=\d)", " ", re.sub(r"\b1[:-]1\b", "1on1", text))
    padding = "(?>(?:{}) )".format("|".join((_PADDING, *people)))
    clauses = list(map(_words, _parts(text, _CLAUSE_END, padding)))
    opening = next(iter(_parts(text, _SENTENCE_END, padding)), "")
    found: set[MeetingType] = set()
    for number, clause in enumerate(clauses):
        before, after = " ".join(clauses[:number]), " ".join(clauses[number + 1 :])
        if re.search(_ANOTHER_DAY, f"{clauses[number - 1] if number else ''} {clause}"):
            continue
        if re.search(_ANOTHER_MEETING, before) and not re.match(r"(?:this|it) (?:is|was|s) ", clause):
            continue
        # A word on its own may be the heading of a topic, or one of a list.
        alone = not (before or re.search(_ANOTHER_MEETING, after))
        alone = alone and len(_parts(opening, _CLAUSE_END, padding)) == 1
        found.update(one for one in _NAMES if re.fullmatch(_pattern_for(one, padding, alone), f"{clause} "))
    return "team" if len(found) > 1 else next(iter(found), None)


def _parts(text: str, end: str, padding: str) -> list[str]:
    """Split a text, and return the parts that are more than padding."""
    parts = (part for part in re.split(end, text) if _words(part))
    return [part for part in parts if not re.fullmatch(f"{padding}*", f"{_words(part)} ")]


def _pattern_for(type: MeetingType, padding: str, alone: bool) -> str:
    name, pad = f"(?:{_NAMES[type]})", f"{padding}{{0,12}}"
    detail = r"(?:(?:with|about|on|from|of|at|re|held) .*)?"
    forms = [
        rf"(?:{_WHOSE} {pad})?{name} {pad}{_MEETING} {pad}(?:{_MEETING} {pad})?{detail}",
        rf"(?:{_MEETING}|met|chat) {pad}with {pad}(?:{_WHOSE} )?{name} {pad}{detail}",
    ]
    if alone:
        activity = rf"(?=coaching|mentoring|{_NAMES['stand-up']})"
        forms += [rf"{name} {pad}", rf"(?:{_WHOSE} {pad})?{activity}{name} {pad}(?:(?:with|from) .*)?"]
    if alone and type == "stand-up":
        forms.append(rf"{name} {pad}(?:on|at) {pad}")
    if type == "client":
        # These keep the whole route, so the client's name may be any word.
        forms.append(rf"(?!(?:api|http|web|sdk|next|prep) )\w+ {name} (?:call|meeting) {pad}{detail}")
        forms.append(rf"{name} (?:call|meeting|interview|demo|kick ?off|workshop) (?!prep)(?:\w+ ){{0,3}}")
    return f"{pad}(?:{'|'.join(forms)})"


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
