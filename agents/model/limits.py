"""The limits at which a tool loop stops and asks whether to go on."""

import time
from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import dataclass

from pydantic import BaseModel

from agents.base import Failure
from agents.tools import LimitReached


class GaveUp(Failure):
    """The calls went through, and it was the model that did not finish the work."""


@dataclass(frozen=True)
class LoopLimits:
    turns: int
    minutes: float
    repeats: int
    """The most repeats of one call with one result, while nothing new is tried: a build may well pass after
    every edit.
    """


class Used(BaseModel):
    turns: int = 0
    seconds: float = 0


class LimitTracker:
    """What has been used of the limits since the work began, or since a person last let it go on."""

    def __init__(self, limits: LoopLimits, used: Used) -> None:
        self._limits = limits
        self._began = time.monotonic() - used.seconds
        self._turns = used.turns
        self._seen: set[Hashable] = set()
        self._repeats: Counter[Hashable] = Counter()

    def begin_turn(self) -> Used:
        """Return what was used before this turn."""
        limits, used = self._limits, Used(turns=self._turns, seconds=time.monotonic() - self._began)
        if self._most_repeats >= limits.repeats:
            raise LimitReached(f"Claude made the same call {limits.repeats} times, with the same result.")
        if self._turns >= limits.turns:
            raise LimitReached(f"Claude has not finished after {_counted(limits.turns, 'turn')}.")
        if used.seconds >= limits.minutes * 60:
            raise LimitReached(f"Claude has not finished after {_counted(limits.minutes, 'minute')}.")
        self._turns += 1
        return used

    def count(self, calls: Set[Hashable]) -> bool:
        """Count a turn's calls, each with its result.

        Return True if one has just come within one of the limit.
        """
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
