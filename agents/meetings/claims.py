"""Checks what a model says of a meeting against the transcript, as far as code can."""

import re
from collections.abc import Iterable
from typing import TypedDict

from pydantic import BaseModel, Field

from agents.records import Weight
from agents.records.item import MAX_STATEMENT
from agents.records.transcript import Evidence, Line, Transcript
from agents.text import clipped
from agents.text.deadline_phrases import completed
from agents.text.speech import is_english

NEAR = 3
PASSAGE = 15
"""Lines on either side, which are enough to tell the language."""
NOT_SAID = "Not said in the meeting"

VOLUNTEERS = re.compile(
    r"\b(i['’]ll|i will|i can|i could|i['’]d|i would|i['’]m|i am|i (?:have|need|want|plan) to|i should|i must"
    r"|i['’]ve got to|let me|(?:to|on|with) me|mine|we['’]ll|we will|will do|can do|on it|happy to)\b"
    r"|^\W*(?:(?:um|uh|oh)\W+)*(?:sure|yes|yeah|yep|ok|okay|alright|all right|of course|sounds good)\b",
    re.IGNORECASE,
)
NOBODY = {"we", "us", "you", "they", "he", "she", "someone", "somebody", "nobody", "none", "unknown"}


class Claim(BaseModel):
    lines: list[int] = Field(description="One to three line numbers, the best first.")
    later: list[int] = Field(description="Lines elsewhere that confirm, change or doubt it.")
    text: str
    unclear: str = Field(description="What a reviewer must verify. Usually empty.")


class WeighedClaim(Claim):
    weight: Weight


class DecisionClaim(Claim):
    architectural: bool


class Grounded(TypedDict):
    """The fields that every kind of item takes from a claim."""

    text: str
    evidence: tuple[Evidence, ...]
    warnings: tuple[str, ...]
    set_aside: str | None
    weight: Weight | None


def grounded(claim: Claim, transcript: Transcript) -> Grounded:
    cited = list(dict.fromkeys((*claim.lines, *claim.later)))
    evidence = transcript.cite(cited)
    text = " ".join(claim.text.split())
    warnings, set_aside = [], None
    if not evidence:
        set_aside = "It cites no line of the transcript."
    elif len(evidence) < len(cited):
        warnings.append("It also cited lines that do not exist.")
    if not text:
        text, set_aside = evidence[0].quote if evidence else "(empty)", "The draft had no statement."
    if len(text) > MAX_STATEMENT:
        warnings.append("The statement was too long, and is cut short.")
    if evidence:
        warnings += figure_warnings(text, transcript, [one.line for one in evidence])
    if unclear := clipped(claim.unclear):
        warnings.append(f"Unclear: {unclear}")
    return Grounded(
        text=clipped(text, MAX_STATEMENT),
        evidence=evidence,
        warnings=tuple(warnings),
        set_aside=set_aside,
        weight=claim.weight if isinstance(claim, WeighedClaim) else None,
    )


def unsaid_figures(text: str, transcript: Transcript, cited: Iterable[int] = ()) -> list[str]:
    """Return the figures in a text that nobody said, anywhere in the meeting."""
    quoted = " ".join(line.text for line in transcript.around(cited, NEAR, NEAR))
    return transcript.figures.unsaid(text, quoted)


def figure_warnings(text: str, transcript: Transcript, cited: Iterable[int] = ()) -> list[str]:
    figures = unsaid_figures(text, transcript, cited)
    return [f"{NOT_SAID}: {clipped(', '.join(figures))}."] if figures else []


def owner_said(name: str, evidence: tuple[Evidence, ...], transcript: Transcript) -> str | None:
    """Return as much of the name as the meeting supports: they took the work on, or were named for it."""
    wanted = _words(name)
    volunteers = _volunteers(evidence, transcript)
    if wanted in (["i"], ["me"]):
        return volunteers[0] if volunteers else None
    if not wanted or " ".join(wanted) in NOBODY:
        return None
    speakers = [speaker for speaker in transcript.speakers if set(wanted) <= set(_words(speaker))]
    if len(took_it := [speaker for speaker in speakers if speaker in volunteers]) == 1:
        return took_it[0]
    speech = " ".join(line.text for line in _near(evidence, transcript))
    # A lone word is matched with its capital, or "someone will" would name Will.
    if _within(wanted, _words(speech)) and (len(wanted) > 1 or name.split()[-1] in speech):
        return clipped(name)
    parts = [part for part in re.findall(r"\w{2,}", name) if part.casefold() in name_words(name)]
    # A label may be in lower case, which a name in speech is not.
    parts = [part.capitalize() if name.islower() and speakers else part for part in parts]
    parts = [part for part in parts if re.search(rf"\b{part}\b", speech)]
    parts = [part for part in parts if part[0].isupper()]
    bearers = [
        speaker for speaker in transcript.speakers if set(_words(" ".join(parts))) <= set(_words(speaker))
    ]
    return speakers[0] if parts and len(speakers) == 1 and bearers == speakers else " ".join(parts) or None


def _volunteers(evidence: tuple[Evidence, ...], transcript: Transcript) -> list[str]:
    """Return the cited speakers who may have taken the work on. Only English speech is judged by its words.

    Notes hand out work by putting it under a name.
    """
    around = transcript.around((cited.line for cited in evidence), PASSAGE, PASSAGE)
    judged = not transcript.notes and is_english(" ".join(line.text for line in around))
    return [one.speaker for one in evidence if one.speaker and (not judged or VOLUNTEERS.search(one.quote))]


def name_words(speaker: str) -> set[str]:
    """Return the words of a name, without what people add to a display name: "Ana Ruiz (Billing)", "Bo |
    Acme".
    """
    return set(_words(re.split(r"(?<=\w)\s*[(|\[]", speaker)[0]))


def deadline_said(words: str, evidence: tuple[Evidence, ...], transcript: Transcript) -> str | None:
    """Return the words, if they are in or near the cited lines, with any "or" or "if" that follows."""
    text = " ".join(line.text for line in _near(evidence, transcript))
    if words and (whole := re.search(rf"(?i){re.escape(words)},? (?:or|if|unless)\b[^.!?]*", text)):
        return clipped(whole[0])
    speech = _words(text)
    # Some scripts put no spaces between words.
    if _within(_words(words), speech) or (_words(words) and not words.isascii() and words in text):
        return clipped(completed(words, text))
    bare = re.sub(r"(?i)^\W*(by|on|due) ", "", words)
    return clipped(completed(bare, text)) if _within(_words(bare), speech) else None


def _near(evidence: tuple[Evidence, ...], transcript: Transcript) -> list[Line]:
    return transcript.around((cited.line for cited in evidence), NEAR, NEAR)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in ("um", "uh", "the")]


def _within(wanted: list[str], speech: list[str]) -> bool:
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(speech)} "
