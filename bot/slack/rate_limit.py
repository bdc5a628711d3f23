"""Shares out the updates that Slack allows in a minute: clicks first, then cards, then progress."""

import threading
import time
from collections import deque

from bot.slack.api import Wait
from bot.store.coordinator import Coordinator

FOR_CARDS = 0.8
FOR_PROGRESS = 0.6
FREE_PROGRESS = 0.3
"""Past this share, progress is spaced out, so that a busy minute slows it down and does not stop it."""
PACE = 3


class UpdateLimit:
    """Each `take` counts one update, or raises Wait. Workers count one another's too."""

    def __init__(self, per_minute: int, coordinator: Coordinator) -> None:
        self._lock, self._per_minute, self._coordinator = threading.Lock(), per_minute, coordinator
        self._taken: deque[float] = deque(maxlen=per_minute)
        self._progress_at = -float(PACE)
        coordinator.hear("update", lambda _: self._taken.append(time.monotonic()))

    def take(self) -> None:
        self._coordinator.tell("update")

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
            raise Wait(wait)
        self.take()
