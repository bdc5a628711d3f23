"""Ranks texts by the rare words that they share with what is being looked for."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log


def closest_first(texts: Sequence[str], sought: Sequence[str]) -> list[int]:
    """Return every text's position: the closest to each of `sought`, then the next closest to each, and so
    on.
    """
    stems = [_stems(text) for text in texts]
    spread = Counter(one for found in stems for one in found)

    def ranking(wanted: set[str]) -> list[int]:
        shared = (sorted(found & wanted) for found in stems)
        scores = [sum(log((len(texts) + 1) / spread[one]) for one in found) for found in shared]
        return sorted(range(len(texts)), key=lambda position: -scores[position])

    rounds = zip(*(ranking(_stems(text)) for text in sought), strict=True)
    return list(dict.fromkeys(position for one in rounds for position in one))


def stem(word: str) -> str:
    """Return the start of a lower-case word, which most of its other forms share."""
    return word.removesuffix("s")[:6]


def _stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\w{2,}", text.casefold())}
