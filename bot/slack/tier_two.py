"""Holds the methods of Slack's Tier 2 to their limit, among all workers."""

import threading
import time
from collections import defaultdict, deque
from typing import Any

from bot.slack.api import Api, Payload, Wait
from bot.store.coordinator import Coordinator

PER_MINUTE = 18
"""Of Slack's 20 for each method, as a call can arrive late, and two workers can call at once."""


class TierTwo:
    def __init__(self, api: Api, coordinator: Coordinator) -> None:
        self._api, self._coordinator, self._lock = api, coordinator, threading.Lock()
        self._calls: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=PER_MINUTE))
        coordinator.hear("tier 2", lambda method: self._calls[method].append(time.monotonic()))

    def page(self, method: str, cursor: str | None, **arguments: Any) -> tuple[Payload, str | None]:
        """Gives one page and the next one's cursor. Raises Wait if this minute's calls are used up."""
        with self._lock:
            calls = self._calls[method]
            if len(calls) == PER_MINUTE and (wait := calls[0] + 60 - time.monotonic()) > 0:
                raise Wait(wait)
            self._coordinator.tell("tier 2", method)
        page = self._api.call(method, limit=999, cursor=cursor, **arguments)
        return page, page.get("response_metadata", {}).get("next_cursor") or None
