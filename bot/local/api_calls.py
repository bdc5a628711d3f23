"""Records the bot's API calls, and applies rate limits and planned faults to them."""

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from bot.local.models import Json

TIER_2 = dict.fromkeys(("users.conversations", "users.list"), 20)
"""Calls a minute. These are limited at any pace."""
PER_MINUTE = {
    **TIER_2,
    **dict.fromkeys(("conversations.history", "conversations.info", "conversations.replies"), 50),
    **dict.fromkeys(("chat.postEphemeral", "conversations.members", "files.info", "users.info"), 100),
    **dict.fromkeys(("views.open", "views.publish", "views.push", "views.update"), 100),
}
"""Slack's Tiers 2, 3 and 4."""


@dataclass(frozen=True)
class Pace:
    """The workspace's latency and rate limits. Slack's own are about Pace(0.05, 1, 50, tiers=True)."""

    latency: float = 0
    posts_per_second: float | None = None
    updates_per_minute: int | None = None
    scale: float = 1
    """How long a second lasts: 0.1 runs every limit, and Retry-After, ten times as fast."""
    tiers: bool = False
    """Whether Tiers 3 and 4 are limited too."""


@dataclass(frozen=True)
class Call:
    method: str
    params: Json
    time: float
    """On the monotonic clock, when it was answered."""
    outcome: str
    """Either "ok", an error code, or the fault that was planned for it."""
    details: tuple[str, ...]
    """For a refusal, which parts of the request were wrong."""


@dataclass(frozen=True)
class Fault:
    how: str
    retry_after: float = 1


class ApiCalls:
    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.calls: list[Call] = []
        self.planned: defaultdict[str, deque[Fault]] = defaultdict(deque)
        self.outage: Fault | None = None
        """A fault that every call gets."""
        self._admitted: defaultdict[str, deque[float]] = defaultdict(deque)

    def record(self, method: str, params: Json, outcome: str, details: tuple[str, ...]) -> None:
        self.calls.append(Call(method, params, time.monotonic(), outcome, details))

    def fault(self, method: str, params: Json) -> Fault | None:
        if self.outage:
            return self.outage
        if self.planned.get(method):
            return self.planned[method].popleft()
        if method == "chat.postMessage" and self.pace.posts_per_second:
            return self._limit(f"posts in {params.get('channel')}", 1, 1 / self.pace.posts_per_second)
        if method == "chat.update" and self.pace.updates_per_minute:
            return self._limit("updates", self.pace.updates_per_minute, 60)
        if method in (PER_MINUTE if self.pace.tiers else TIER_2):
            return self._limit(method, PER_MINUTE[method], 60)
        return None

    def _limit(self, what: str, allowed: int, seconds: float) -> Fault | None:
        now, admitted = time.monotonic() / self.pace.scale, self._admitted[what]
        while admitted and admitted[0] <= now - seconds:
            admitted.popleft()
        if len(admitted) >= allowed:
            return Fault("429", math.ceil(admitted[0] + seconds - now) * self.pace.scale)
        admitted.append(now)
        return None
