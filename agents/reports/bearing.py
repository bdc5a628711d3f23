"""Finds the decisions and requirements in force that are nearest in meaning to some work on code."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from agents.interfaces.memory import Entry, Memory
from agents.records.item import Item
from agents.records.minutes import Decision
from agents.records.requirement import Requirement

FILES_SOUGHT = 15
"""How many files each get a search of their own."""
EACH_SEARCH = 12
SOUGHT_LENGTH = 2_000
KINDS: tuple[type[Item], ...] = (Decision, Requirement)


def nearest_in_force(memory: Memory, sought: Sequence[str], floor: float = -1) -> list[Entry[Item]]:
    """Return the nearest to each text, then the second nearest to each, and so on. May raise Failure."""
    near = memory.nearest(sought, memory.in_force_near(sought, EACH_SEARCH, KINDS, ()), EACH_SEARCH)
    return [one[0] for turn in zip_longest(*near) for one in turn if one and one[1] >= floor]


def in_words(code: str) -> str:
    """Return a path or some code as plain words, each once: `maxRetries` is "max retries"."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+", code)
    return " ".join(dict.fromkeys(word.lower() for word in words if len(word) > 2))[:SOUGHT_LENGTH]
