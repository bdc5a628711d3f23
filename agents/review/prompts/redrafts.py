"""Matches an agent's new drafts to the items that people reviewed, whatever their wording."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from agents.interfaces.cases import Case
from agents.records import Record
from agents.records.item import Item

ALIKE = 0.8


def redrafted(cases: Sequence[Case], drafts: Sequence[Record]) -> frozenset[str]:
    """Return the ids of the cases that were drafted again.

    A draft stands for one case at most: the one that it is most like.
    """
    scores = [
        (_likeness(reviewed, draft), case.id, number)
        for case in cases
        for reviewed in (case.drafted, case.kept)
        for number, draft in enumerate(drafts)
        if isinstance(reviewed, Item) and isinstance(draft, Item)
        if draft.kind == reviewed.kind and not draft.set_aside
    ]
    taken: dict[str, int] = {}
    for score, case, number in sorted(scores, reverse=True):
        if score >= ALIKE and case not in taken and number not in taken.values():
            taken[case] = number
    return frozenset(taken)


def _likeness(one: Item, other: Item) -> float:
    """Score how alike two items are. Resting on the same line is enough, and so are nearly the same words."""
    said, drafted = (re.findall(r"\w+", item.text.casefold()) for item in (one, other))
    ours, theirs = ([evidence.line for evidence in item.evidence] for item in (one, other))
    same_line = bool(ours and theirs) and (ours[0] in theirs or theirs[0] in ours)
    return SequenceMatcher(None, said, drafted).ratio() + ALIKE * same_line
