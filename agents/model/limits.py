"""When a tool loop must stop and ask whether to go on."""

import time
from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import dataclass

from agents.base import Failure
from agents.tools import LimitReached


class GaveUp(Failure):
    """The calls went through, and it was the model that did not finish the work."""


@dataclass(frozen=True)
class LoopLimits:
    turns: int
    minutes: float
    repeats: int
    """Of one call with one result, while nothing new is tried: a build may well pass after every edit."""


class Tally:
    """What has been used of the limits since this sitting began."""

    def __init__(self, limits: LoopLimits) -> None:
        self._limits = limits
        self._deadline = time.monotonic() + limits.minutes * 60
        self._turns = 0
        self._seen: set[Hashable] = set()
        self._repeats: Counter[Hashable] = Counter()

    def begin_turn(self) -> None:
        limits = self._limits
        if self._most_repeats >= limits.repeats:
            raise LimitReached(f"Claude made the same call {limits.repeats} times, with the same result.")
        if self._turns >= limits.turns:
            raise LimitReached(f"Claude has not finished after {_counted(limits.turns, 'turn')}.")
        if time.monotonic() >= self._deadline:
            raise LimitReached(f"Claude has not finished after {_counted(limits.minutes, 'minute')}.")
        self._turns += 1

    def count(self, calls: Set[Hashable]) -> bool:
        """Takes a turn's calls, each with its result. True if one has just come within one of the limit."""
        before = self._most_repeats
        if not calls <= self._seen:
            self._repeats.clear()
        self._seen |= calls
        self._repeats.update(calls)
        return 0 < before < self._most_repeats == self._limits.repeats - 1

    @property
    def _most_repeats(self) -> int:
        return max(self._repeats.values(), default=0)


def _counted(number: float, unit: str) -> str:
    return f"{number:g} {unit}{'' if number == 1 else 's'}"
