"""Takes out of the minutes whatever restates an item that people did not approve, or have corrected.

It goes by shared words, and would rather lose an innocent sentence than publish a rejected one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.records import Card, Person
from agents.records.minutes import Minutes
from agents.text.numbers import in_digits
from agents.text.speech import says, substance

STEM = 5

_PLAIN = frozenset(
    "must should shall will would can could may might need needs has had was were been being every each any "  # noqa: SIM905
    "by from into within about than when who what which how they their our use uses used using team".split()
)
_SENTENCE_END = r"(?:(?<=[.!?…])|(?<=[.!?…][\"”’)]))\s+(?![a-z])|\n+"
_REFERS_BACK = r"(?i)(it|its|this|that|these|those|they|their|he|she|both|however|but|instead)\b"
_NEGATION = r"not|no|never|cannot|\w+n't"


@dataclass(frozen=True)
class Correction:
    """An item's card before people edited it, and as they approved it."""

    was: Card
    now: Card

    def overrules(self, text: str) -> bool:
        """Return whether this has something that the edit took out, or lacks a "not" that it put in."""
        taken_out = _stems(_wording(self.was)) - _stems(_wording(self.now))
        turned = _negated(text) == _negated(self.was.text) != _negated(self.now.text)
        return turned or bool(taken_out & _stems(text))


def without_restatements(
    minutes: Minutes, dropped: Sequence[str], kept: Sequence[str], corrections: Sequence[Correction] = ()
) -> Minutes:
    """Return the minutes without what restates a dropped or corrected item.

    `dropped` and `kept` are the statements of the meeting's items.
    """
    approved = frozenset().union(*map(_stems, kept))
    items = [_stems(text) for text in dropped]

    def restates(text: str) -> bool:
        words = _stems(text)
        wrong = (*items, *(_stems(one.was.text) for one in corrections if one.overrules(text)))
        return any(words & (item - approved) or len(words & item) > len(item) / 2 for item in wrong)

    summary, left_out = minutes.summary, False
    if any(map(restates, sentences := re.split(_SENTENCE_END, summary))):
        clear = []
        for sentence in sentences:
            left_out = restates(sentence) or (left_out and bool(re.match(_REFERS_BACK, sentence)))
            clear += [] if left_out else [sentence]
        summary = " ".join(clear)
    points = tuple(point for point in minutes.points if not restates(point))
    return minutes.model_copy(update={"summary": summary, "points": points})


def _wording(card: Card) -> str:
    return " ".join((card.text, *(fact.name if isinstance(fact, Person) else fact for _, fact in card.facts)))


def _negated(text: str) -> bool:
    return says(_NEGATION, text) is not None


def _stems(text: str) -> frozenset[str]:
    # "One" and the ordinals seldom count anything: "one of them", "per second".
    counted = in_digits(re.sub(r"(?i)(?<![\w-])one\b", "", text))
    figures = re.findall(r"\b\d+(?:[.,]\d+)*(?!\d*th\b)", counted)
    words = substance(re.sub(r"['’]s\b|\b\d[\d.,]*", " ", text)) - _PLAIN
    stems = (re.sub(r"(?<=\w{3})(ing|ed|es|s|e)$", "", word)[:STEM] for word in words)
    return frozenset((*stems, *(figure.replace(",", "") for figure in figures)))
