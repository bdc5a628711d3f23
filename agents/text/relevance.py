"""Ranks texts by the rare words that they share with what is being looked for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import log


def closest_first(texts: Sequence[str], sought: Sequence[str]) -> list[int]:
    """Return every text's position: the closest to each of `sought`, then the next closest to each, and so
    on.
    """
    holders = defaultdict(list)
    for position, text in enumerate(texts):
        for one in _stems(text):
            holders[one].append(position)

    def ranking(wanted: set[str]) -> list[int]:
        scores = [0.0] * len(texts)
        for one in sorted(wanted & holders.keys()):
            rarity = log((len(texts) + 1) / len(holders[one]))
            for position in holders[one]:
                scores[position] += rarity
        return sorted(range(len(texts)), key=scores.__getitem__, reverse=True)

    rounds = zip(*(ranking(_stems(text)) for text in sought), strict=True)
    return list(dict.fromkeys(position for one in rounds for position in one))


def stem(word: str) -> str:
    """Return the start of a lower-case word, which most of its other forms share."""
    return word.removesuffix("s")[:6]


def _stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w{2,}", text.casefold())}
