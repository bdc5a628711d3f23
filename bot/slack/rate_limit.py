"""Shares out the message updates that Slack allows in a minute: clicks first, then cards, then progress."""

import threading
import time
from collections import deque

from bot.slack.api import RateLimited
from bot.store.coordinator import Coordinator

FOR_CARDS = 0.8
"""The share of the limit past which cards wait, so that the rest is left for clicks."""
FOR_PROGRESS = 0.6
"""The share past which status messages wait."""
FREE_PROGRESS = 0.3
"""The share past which status messages are spaced out, so that a busy minute slows but never stops them."""
PACE = 3
"""Seconds between status updates that are spaced out."""


class UpdateLimit:
    """Counts the updates of all workers. Each `take` method counts one more, or raises RateLimited."""

    def __init__(self, per_minute: int, coordinator: Coordinator) -> None:
        self._lock, self._per_minute, self._coordinator = threading.Lock(), per_minute, coordinator
        self._taken: deque[float] = deque(maxlen=per_minute)
        self._progress_at = -float(PACE)
        coordinator.subscribe("update", lambda _: self._taken.append(time.monotonic()))

    def take(self) -> None:
        self._coordinator.publish("update")

    def take_for_cards(self) -> None:
        with self._lock:
            self._take_after(self._until_under(FOR_CARDS))

    def take_for_progress(self) -> None:
        with self._lock:
            paced = min(self._until_under(FREE_PROGRESS), self._progress_at + PACE - time.monotonic())
            self._take_after(max(paced, self._until_under(FOR_PROGRESS)))
            self._progress_at = time.monotonic()

    def _until_under(self, share: float) -> float:
        limit = max(1, round(share * self._per_minute))
        return self._taken[-limit] + 60 - time.monotonic() if len(self._taken) >= limit else 0

    def _take_after(self, wait: float) -> None:
        if wait > 0:
            raise RateLimited(wait)
        self.take()
