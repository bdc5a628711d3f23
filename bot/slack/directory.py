"""Looks up the workspace's users, one at a time or a channel's worth."""

import math
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from bot.engine.project.timetable import UTC, zone_named
from bot.slack.api import Api, Declined, Wait
from bot.slack.copies import FRESH, Copies
from bot.slack.tier_two import TierTwo

FEW = 50
"""Users who are looked up one by one. `users.info` takes 100 calls a minute."""
FRESH_IF_LARGE = 3600
"""Seconds, in a workspace of more than one page, where the list can take minutes to read."""


@dataclass(frozen=True)
class Member:
    id: str
    names: tuple[str, ...] = ()
    person: bool = False
    full: bool = False
    zone: ZoneInfo = UTC
    known: bool = True
    """False for someone whom Slack does not show to the bot."""

    @property
    def insider(self) -> bool:
        """A full member, or else a bot or a closed account."""
        return self.full or (self.known and not self.person)


class Directory:
    def __init__(self, api: Api, tier_two: TierTwo, team: str, enterprise: str | None) -> None:
        self._api, self._tier_two, self._team, self._enterprise = api, tier_two, team, enterprise
        self.users = Copies(self._look_up)
        self._lock = threading.Lock()
        self._fresh, self._listed_at = FRESH, -math.inf
        self._cursor: str | None = None

    def members(self, users: Collection[str]) -> list[Member]:
        """Raises Wait if Slack's limits come first. The next call goes on from the same page."""
        if self._missing(users, self._fresh):
            try:
                with self._lock:
                    self._learn(users)
            except Wait:
                # While the list is read again, the last reading serves.
                if self._missing(users, 2 * self._fresh):
                    raise
        # Whoever is still unknown is not in the workspace's list, and so is an outsider.
        return [self.users.known(user, 2 * self._fresh) or Member(user, known=False) for user in users]

    def clear(self) -> None:
        self.users.clear()
        self._listed_at = -math.inf

    def _missing(self, users: Collection[str], seconds: float) -> list[str]:
        return [user for user in users if not self.users.known(user, seconds)]

    def _learn(self, users: Collection[str]) -> None:
        while missing := self._missing(users, self._fresh):
            if time.monotonic() - self._listed_at > self._fresh:
                self._read_page(None)
            elif len(missing) > FEW and self._cursor:
                self._read_page(self._cursor)
            else:
                # More than a few are a crowd of outsiders, whose names nothing should wait for.
                with suppress(*[Wait] * (len(missing) > FEW)), ThreadPoolExecutor(8, "user") as pool:
                    list(pool.map(self.users.get, missing[:FEW]))
                return

    def _read_page(self, cursor: str | None) -> None:
        asked = time.monotonic()
        try:
            page, self._cursor = self._tier_two.page("users.list", cursor)
        except Declined as refusal:
            if not (cursor and refusal.code == "invalid_cursor"):
                raise
            self._listed_at = -math.inf  # It has expired.
            return
        if cursor is None:
            self._listed_at, self._fresh = asked, FRESH_IF_LARGE if self._cursor else FRESH
        for user in page["members"]:
            self.users.put(user["id"], self._member(user), asked)

    def _look_up(self, user: str) -> Member:
        try:
            return self._member(self._api.call("users.info", user=user)["user"])
        except Declined as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return Member(user, known=False)

    def _member(self, user: dict[str, Any]) -> Member:
        profile = user.get("profile", {})
        names = (profile.get("real_name") or user.get("real_name"), profile.get("display_name"))
        person = not (user.get("is_bot") or user.get("deleted") or user["id"] == "USLACKBOT")
        employer = user.get("enterprise_user", {}).get("enterprise_id")
        colleague = user.get("team_id") == self._team or bool(employer and employer == self._enterprise)
        limited = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))
        zone = zone_named(user.get("tz") or "") or UTC
        return Member(
            user["id"], tuple(filter(None, names)), person, person and colleague and not limited, zone
        )
