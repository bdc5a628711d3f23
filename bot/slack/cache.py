"""Keeps Slack's answers for a while, by key."""

import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

FRESH = 300
"""Seconds. Slack's events drop an entry sooner; this covers the ones that were missed."""


class Cache(Generic[T]):
    def __init__(self, fetch: Callable[[str], T]) -> None:
        self._fetch = fetch
        self._entries: dict[str, tuple[float, T]] = {}
        self._dropped: dict[str, float] = {}
        self._cleared = -math.inf

    def get(self, key: str) -> T:
        if (value := self.known(key)) is None:
            asked = time.monotonic()
            self.put(key, value := self._fetch(key), asked)
        return value

    def known(self, key: str, seconds: float = FRESH) -> T | None:
        """Return a fresh answer without asking Slack. One asked for before a drop may predate the change."""
        asked, value = self._entries.get(key, (-math.inf, None))
        oldest = max(time.monotonic() - seconds, self._dropped.get(key, -math.inf), self._cleared)
        return value if asked > oldest else None

    def put(self, key: str, value: T, asked: float) -> None:
        self._entries[key] = (asked, value)

    def drop(self, key: str) -> None:
        self._dropped[key] = time.monotonic()

    def clear(self) -> None:
        self._cleared = time.monotonic()

    def dropped_since(self, moment: float) -> set[str]:
        return {key for key, at in self._dropped.copy().items() if at >= moment}
