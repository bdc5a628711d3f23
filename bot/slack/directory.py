"""Looks up the workspace's users, one at a time or a channel's worth."""

import math
import os
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from bot.events.timetable import UTC, zone_named
from bot.slack.api import Api, RateLimited, SlackRefusal
from bot.slack.cache import FRESH, Cache
from bot.slack.pacing import PacedApi

FEW = 50
"""Up to this many users are looked up one by one, as `users.info` takes 100 calls a minute."""
FRESH_IF_LARGE = 3600
"""Seconds for which an answer is kept if the list of users has several pages, which can take minutes."""
SAVED_FOR = 7 * 86400
"""Seconds for which the saved copy is used after a restart."""


@dataclass(frozen=True)
class Member:
    id: str
    names: tuple[str, ...] = ()
    person: bool = False
    full: bool = False
    """Whether they are a person of this organisation, and not a guest."""
    zone: ZoneInfo = UTC
    known: bool = True
    """False for someone whom Slack does not show to the bot."""

    @property
    def insider(self) -> bool:
        """Whether they are a full member, or else a bot or a closed account, which reads nothing."""
        return self.full or (self.known and not self.person)


_SAVED = TypeAdapter(list[Member])


class Directory:
    """The workspace's users, cached.

    The members of a large channel in a large workspace come from a saved copy, which `refresh` renews.
    """

    def __init__(self, api: Api, paced: PacedApi, team: str, enterprise: str | None, file: Path) -> None:
        self._api, self._paced, self._team, self._enterprise = api, paced, team, enterprise
        self.users = Cache(self._look_up)
        self._lock = threading.Lock()
        self._large: bool | None = None
        self._listed_at = -math.inf
        self._cursor: str | None = None
        self._file = file
        self._saved: dict[str, Member] = {}
        with suppress(OSError, ValueError):
            if time.time() - file.stat().st_mtime < SAVED_FOR:
                self._saved = {one.id: one for one in _SAVED.validate_json(file.read_bytes())}
        self._tracked, self._changed = set(self._saved), False

    def members(self, users: Collection[str]) -> list[Member]:
        """Look up many users. At Slack's rate limit this raises, and the next call resumes."""
        saved = self._saved.copy() if len(users) > FEW else {}
        try:
            self._load([user for user in users if user not in saved])
        except RateLimited:
            # While the list is being read again, answers that have expired still serve.
            if self._missing([user for user in users if user not in saved], 2 * self._fresh):
                raise
        finally:
            self.track(users)
        # Whoever is still unknown is not in the workspace's list, and so is an outsider.
        return [self._known(user) or saved.get(user) or Member(user, known=False) for user in users]

    def is_large(self) -> bool:
        if self._large is None:
            with self._lock:
                self._read_page(None)
        return bool(self._large)

    def track(self, users: Collection[str]) -> None:
        """Have `refresh` keep a channel's members up to date, if they could take minutes to look up."""
        if self._large and len(users) > FEW:
            self._tracked.update(users)

    def refresh(self) -> None:
        """Renew the saved copy, as far as Slack's rate limits allow now."""
        tracked = list(self._tracked)
        with suppress(RateLimited):
            self._load(tracked)
        for user in tracked:
            if (member := self._known(user)) and member is not self._saved.get(user):
                self._saved[user], self._changed = member, True
        if self._changed:
            draft = self._file.with_suffix(f".{os.getpid()}")
            draft.write_bytes(_SAVED.dump_json(list(self._saved.values())))
            draft.replace(self._file)
            self._changed = False

    def drop(self, user: str) -> None:
        self.users.drop(user)
        if self._saved.pop(user, None):
            self._changed = True

    def clear(self) -> None:
        self.users.clear()
        self._listed_at = -math.inf

    @property
    def _fresh(self) -> float:
        return FRESH_IF_LARGE if self._large else FRESH

    def _known(self, user: str) -> Member | None:
        return self.users.known(user, 2 * self._fresh)

    def _missing(self, users: Collection[str], seconds: float) -> list[str]:
        return [user for user in users if not self.users.known(user, seconds)]

    def _load(self, users: Collection[str]) -> None:
        try:
            while self._missing(users, self._fresh) and self._read_next_page(users):
                pass
        except RateLimited:
            if len(self._missing(users, self._fresh)) > FEW:
                raise
        missing = self._missing(users, self._fresh)
        # If many are still missing, they are outsiders, and their names are not worth waiting for.
        with suppress(*[RateLimited] * (len(missing) > FEW)), ThreadPoolExecutor(8, "user") as pool:
            list(pool.map(self.users.get, missing[:FEW]))

    def _read_next_page(self, users: Collection[str]) -> bool:
        """Read a page of the list. Return False if the remaining users are better looked up one by one."""
        with self._lock:
            if time.monotonic() - self._listed_at > self._fresh:
                self._read_page(None)
            elif self._cursor and len(self._missing(users, self._fresh)) > FEW:
                self._read_page(self._cursor)
            else:
                return False
        return True

    def _read_page(self, cursor: str | None) -> None:
        asked = time.monotonic()
        try:
            page, self._cursor = self._paced.page("users.list", cursor)
        except SlackRefusal as refusal:
            if not (cursor and refusal.code == "invalid_cursor"):
                raise
            self._listed_at = -math.inf  # It has expired.
            return
        if cursor is None:
            self._listed_at, self._large = asked, bool(self._cursor)
        for user in page["members"]:
            self.users.put(user["id"], self._member(user), asked)

    def _look_up(self, user: str) -> Member:
        try:
            return self._member(self._api.call("users.info", user=user)["user"])
        except SlackRefusal as refusal:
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
