"""The rules that stand in for Claude: sentences whose wording alone marks them as settled.

Keywords are little better than chance on real speech, so the rules are narrow and miss most of a meeting.
"""

import re
from dataclasses import dataclass

from agents.meetings import phrases
from agents.meetings.claims import (
    Grounded,
    name_words,
)
from agents.meetings.phrases import Kind, Rule
from agents.records.item import MAX_STATEMENT
from agents.records.minutes import Decision
from agents.records.transcript import Line, Transcript
from agents.text import clipped
from agents.text.deadline_phrases import deadline_in
from agents.text.speech import says, search, sentences, substance

REPLY_WITHIN = 2
CHAT_WITHIN = 8
"""How many lines away a reply, or small talk, still counts."""


_ARCHITECTURE = r"architecture|database|schema|protocol|framework|queue|service|storage|api"


@dataclass(frozen=True)
class Found:
    kind: Kind
    fields: Grounded
    owner: str | None = None
    due: str | None = None


def find(transcript: Transcript) -> list[Found]:
    """Return the items that the rules find.

    Each sentence is of one kind at most, and one that is said again is given once.
    """
    found: dict[tuple[str | None, frozenset[str]], Found] = {}
    for line in transcript.lines:
        for sentence in (part for whole in sentences(line.text) for part in _assignments(whole)):
            matches = (_apply(rule, sentence, line, transcript) for rule in phrases.RULES)
            if item := next(filter(None, matches), None):
                found.setdefault((item.owner, substance(sentence)), item)
    return list(found.values())


def decision_by_wording(found: Found) -> Decision:
    return Decision(**found.fields, architectural=bool(says(_ARCHITECTURE, found.fields["text"])))


def _assignments(sentence: str) -> list[str]:
    """Split a sentence such as "Ana will draft it, and Bo will review it", unless a condition may govern
    both.
    """
    if says(phrases.HEDGE, sentence):
        return [sentence]
    first, *rest = re.split(
        rf"(,? and |, )(?=(?:the )?[A-Z]\w*(?: [A-Z]\w*){{0,2}}{phrases.WILL} )", sentence
    )
    parts = [first]
    for joint, clause in zip(rest[::2], rest[1::2], strict=True):
        if re.search(rf"{phrases.WILL} ", parts[-1]):
            parts.append(clause)
        else:
            parts[-1] += joint + clause
    return parts


def _apply(rule: Rule, sentence: str, line: Line, transcript: Transcript) -> Found | None:
    cue = search(rule.pattern, sentence)
    if not cue or not _is_meant(rule, cue) or (rule.casual and _amid_small_talk(line, transcript)):
        return None
    needs_assent = rule.needs_assent or (sentence.endswith("?") and rule.kind != "question")
    reply = _assent(line, transcript) if needs_assent else None
    if needs_assent and not reply:
        return None
    groups = cue.groupdict()
    owner = line.speaker if "speaker" in groups else reply.speaker if reply and "asked" in groups else None
    if "attendee" in groups and not (owner := _attendee(sentence[: cue.end("attendee")], transcript)):
        return None
    due = deadline_in(sentence[cue.end() :]) if rule.kind == "action" else None
    return Found(rule.kind, _fields(cue, [line.n, reply.n] if reply else [line.n], transcript), owner, due)


def _fields(cue: re.Match[str], cited: list[int], transcript: Transcript) -> Grounded:
    sentence, rest = cue.string, cue.string[cue.end() :]
    pointer = search(rf"^(?: \w+)? ({phrases.POINTER})(?=\W*$|,| (?:{phrases.DEADLINE}))", rest)
    return Grounded(
        text=clipped(sentence[0].upper() + sentence[1:], MAX_STATEMENT),
        evidence=transcript.cite([*cited, cited[0] - 1] if pointer else cited),
        warnings=(f"Unclear: what “{pointer[1]}” refers to.",) if pointer else (),
        set_aside=None,
        weight=None,
    )


def _is_meant(rule: Rule, cue: re.Match[str]) -> bool:
    sentence = cue.string
    if says(f"{phrases.SMALL_TALK}|{phrases.HOUSEKEEPING}", sentence):
        return False
    if rule.kind == "question":
        return True
    if says(phrases.HEDGE, sentence[: cue.start()]) or says(phrases.SECOND_THOUGHT, sentence[cue.end() :]):
        return False
    if rule.kind == "requirement" and sentence.endswith("?"):
        return False
    return rule.kind == "action" or len(substance(sentence)) >= 3 or bool(substance(sentence[cue.end() :]))


def _assent(line: Line, transcript: Transcript) -> Line | None:
    following = transcript.around([line.n], 0, REPLY_WITHIN)[1:]
    reply = next((after for after in following if after.speaker != line.speaker), None)
    agrees = reply and says(f"^{phrases.ASSENT}", reply.text) and not says(phrases.OBJECTION, reply.text)
    return reply if agrees else None


def _amid_small_talk(line: Line, transcript: Transcript) -> bool:
    nearby = transcript.around([line.n], CHAT_WITHIN, CHAT_WITHIN)
    return any(says(phrases.SMALL_TALK, near.text) for near in nearby)


def _attendee(subject: str, transcript: Transcript) -> str | None:
    """Return the speaker whose name ends these words. If several share it, just the name as it was said."""
    said = re.findall(r"\w+", subject)
    bearers: list[str] = []
    for count in range(1, len(said) + 1):
        words = {word.casefold() for word in said[-count:]}
        if not (closer := [speaker for speaker in transcript.speakers if words <= name_words(speaker)]):
            break
        bearers = closer
    return bearers[0] if len(bearers) == 1 else said[-1] if bearers else None
