"""Keeps calls to Slack's Web API within a number per minute for each method, across all workers."""

import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from bot.slack.api import PAGE, Api, Payload, RateLimited, next_cursor
from bot.store.coordinator import Coordinator

TIER_TWO = 18
"""Of Slack's 20 a minute, since a call can arrive late, and two workers can call at once."""


class PacedApi:
    def __init__(self, api: Api, coordinator: Coordinator, name: str, per_minute: Mapping[str, int]) -> None:
        """Every worker's instance with this `name` shares one allowance."""
        self._api, self._coordinator, self._name = api, coordinator, name
        self._lock = threading.Lock()
        self._calls = {method: deque[float](maxlen=limit) for method, limit in per_minute.items()}
        coordinator.subscribe(name, lambda method: self._calls[method].append(time.monotonic()))

    def call(self, method: str, **arguments: Any) -> Payload:
        """Call a method, or raise RateLimited if this minute's calls are used up."""
        with self._lock:
            calls = self._calls[method]
            if len(calls) == calls.maxlen and (wait := calls[0] + 60 - time.monotonic()) > 0:
                raise RateLimited(wait)
            self._coordinator.publish(self._name, method)
        return self._api.call(method, **arguments)

    def page(self, method: str, cursor: str | None, **arguments: Any) -> tuple[Payload, str | None]:
        """Return one page of a list, and the next one's cursor."""
        page = self.call(method, limit=PAGE, cursor=cursor, **arguments)
        return page, next_cursor(page)
