"""Who is who: who may approve, and which member a spoken name means."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from bot.engine.project.timetable import UTC, zone_named
from bot.engine.run import Refused
from bot.settings import Settings
from bot.slack.api import Api, Declined
from bot.store.crew import Crew

log = logging.getLogger(__name__)

T = TypeVar("T")

FRESH = 300
"""Seconds. Slack's events end a copy's life sooner; this covers the ones that were missed."""


@dataclass(frozen=True)
class Member:
    id: str
    names: tuple[str, ...] = ()
    person: bool = False
    full: bool = False
    zone: ZoneInfo = UTC


class _Copies(Generic[T]):
    def __init__(self, fetch: Callable[[str], T]) -> None:
        self._fetch = fetch
        self._copies: dict[str, tuple[float, T]] = {}
        self._drops: Counter[str] = Counter()

    def get(self, key: str) -> T:
        taken, value = self._copies.get(key, (0, None))
        if value is None or time.monotonic() - taken > FRESH:
            drops = self._drops[key]
            value = self.put(key, self._fetch(key))
            if drops != self._drops[key]:  # Slack may have answered before the change.
                self._copies.pop(key, None)
        return value

    def put(self, key: str, value: T) -> T:
        self._copies[key] = (time.monotonic(), value)
        return value

    def drop(self, key: str) -> None:
        self._drops[key] += 1
        self._copies.pop(key, None)


class Roster:
    def __init__(self, api: Api, settings: Settings, team: str, enterprise: str | None, crew: Crew) -> None:
        self._api, self._settings, self._team, self._enterprise = api, settings, team, enterprise
        self.users = _Copies(self._look_up)
        self.channels = _Copies(lambda c: set(api.each("conversations.members", "members", channel=c)))
        self._everyone, self._crew = _Copies(self._list), crew
        crew.hear("members", self.channels.drop)
        crew.hear("user", self.users.drop)
        crew.hear("user", lambda _: self._everyone.drop(""))

    def members_changed(self, channel: str) -> None:
        """Slack tells only one worker."""
        self._crew.tell("members", channel)

    def user_changed(self, user: str) -> None:
        self._crew.tell("user", user)

    def may_approve(self, user: str, channel: str) -> bool:
        if approvers := self._settings.project(channel).approvers:
            return user in approvers
        return user in self.channels.get(channel) and self.users.get(user).full

    def require_approver(self, user: str, channel: str) -> None:
        if not self.may_approve(user, channel):
            listed = self._settings.project(channel).approvers
            who = "this project's approvers" if listed else "full members of this channel"
            raise Refused(f"Only {who} can do that.")

    def readable_in(self, channel: str) -> tuple[str, ...]:
        """The channels whose approved records may be shown here. With guests or outsiders, only its own."""
        if len(channels := self._settings.project(channel).channels) == 1:
            return channels
        insiders = {member.id for member in self._everyone.get("") if member.full or not member.person}
        return channels if self.channels.get(channel) <= insiders else (channel,)

    def user_named(self, channel: str, name: str) -> str | None:
        try:
            members = self.channels.get(channel)
            people = [member for member in self._everyone.get("") if member.id in members and member.person]
        except Exception as error:
            # The card then shows the name as it was spoken, which is no reason to lose the minutes.
            log.warning("Could not list the members of %s: %s", channel, error)
            return None
        matches = [one.id for one in people if name.casefold() in (known.casefold() for known in one.names)]
        return matches[0] if len(matches) == 1 else None

    def _look_up(self, user: str) -> Member:
        try:
            return self._member(self._api.call("users.info", user=user)["user"])
        except Declined as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return Member(user)

    def _list(self, _: str) -> list[Member]:
        members = [self._member(user) for user in self._api.each("users.list", "members")]
        return [self.users.put(member.id, member) for member in members]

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
