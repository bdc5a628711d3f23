"""Slack's answers about people and channels: who is where, who may approve, and what is private."""

import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException

from slack_sdk.errors import SlackApiError

from agents.base import Unavailable
from bot.repeat import logging_failure
from bot.settings import Settings
from bot.slack.api import Api, RateLimited, SlackRefusal
from bot.slack.cache import Cache
from bot.slack.directory import FEW, Directory
from bot.slack.directory import Member as Member
from bot.slack.pacing import TIER_TWO, PacedApi
from bot.store.coordinator import Coordinator

log = logging.getLogger(__name__)

READ_AHEAD = 60
"""Seconds between the calls of `Members.read_ahead`."""


@dataclass(frozen=True)
class Channel:
    name: str
    private: bool
    open: bool
    """False if it is archived, or if Slack does not show it to the bot."""


@dataclass(frozen=True)
class _Joined:
    """The names of one user's channels by id, and when Slack was asked for them."""

    asked: float
    names: dict[str, str]


class Members:
    """The `Membership` of a Slack workspace. Answers are cached until an event says that they have changed.

    Listeners read names and time zones here, but check permission through a `Service`.
    """

    def __init__(
        self, api: Api, settings: Settings, team: str, enterprise: str | None, coordinator: Coordinator
    ) -> None:
        self._api, self._settings, self._coordinator = api, settings, coordinator
        limits = {"users.list": TIER_TWO, "users.conversations": TIER_TWO}
        self._paced = PacedApi(api, coordinator, "tier 2", limits)
        self._directory = Directory(api, self._paced, team, enterprise, settings.home / f"users-{team}.json")
        self.users = self._directory.users
        self.channels = Cache(lambda c: set(api.each("conversations.members", "members", channel=c)))
        self._about, self._joined = Cache(self._describe), Cache(self._list_channels)
        coordinator.subscribe("members", self.channels.drop)
        coordinator.subscribe("members", self._about.drop)
        coordinator.subscribe("user", self._directory.drop)
        self._unread: set[str] = set()
        self._listed = False
        coordinator.subscribe("members", self._unread.add)

    def read_ahead(self) -> None:
        """Look up the members of large channels in the background, so that nobody waits for Slack's list."""
        with logging_failure("who is in the bot's channels"), suppress(RateLimited):
            if self._directory.is_large():
                if not self._listed:
                    self._unread.update(self._list_channels(None).names)
                    self._listed = True
                for channel in list(self._unread)[:FEW]:
                    with suppress(SlackRefusal):  # The bot has left it.
                        self._directory.track(self.channels.get(channel))
                    self._unread.discard(channel)
            self._directory.refresh()

    def members_changed(self, channel: str) -> None:
        """Drop the channel from every worker's cache, since Slack sends its event to only one."""
        self._coordinator.publish("members", channel)

    def privacy_changed(self, channel: str) -> None:
        """Drop the channel from the caches, and start a poll, which redraws what other channels show."""
        self.members_changed(channel)
        self._coordinator.publish("poll")

    def user_changed(self, user: str) -> None:
        self._coordinator.publish("user", user)

    def events_missed(self) -> None:
        """Empty the caches, since any answer may be out of date."""
        for cache in (self._directory, self.channels, self._about, self._joined):
            cache.clear()

    def may_approve(self, user: str, channel: str) -> bool:
        if approvers := self._settings.project(channel).approvers:
            return user in approvers
        return user in self.channels.get(channel) and self.users.get(user).full

    def readable_in(self, channel: str) -> tuple[str, ...]:
        """Return the project's channels, or only this one if it has guests or outsiders."""
        channels = self._settings.project(channel).channels
        return (channel,) if len(channels) > 1 and self.has_guests(channel) else channels

    def has_guests(self, channel: str) -> bool:
        return not all(member.insider for member in self._directory.members(self.channels.get(channel)))

    def is_private(self, channel: str, afresh: bool = False) -> bool:
        if afresh:
            self._about.drop(channel)
        return self._about.get(channel).private

    def is_guest(self, user: str) -> bool:
        return not self.users.get(user).full

    def has_bot(self, channel: str) -> bool:
        try:
            about = self._api.call("conversations.info", channel=channel)["channel"]
        except SlackRefusal:
            return False
        return bool(about.get("is_member") and not about.get("is_archived"))

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        if afresh:
            self.channels.drop(channel)
        try:
            return user in self.channels.get(channel)
        except SlackRefusal as refusal:
            if refusal.code != "channel_not_found":
                raise
            return False

    def can_open(self, user: str, channel: str) -> bool:
        """Return whether Slack lets them read the channel. A full member need not join a public one."""
        return self.is_member(user, channel) or not (self.is_private(channel) or self.is_guest(user))

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        """Return the names, by id, of those of these channels that the user is in."""
        try:
            joined = self._joined.get(user)
            names, unsure = joined.names, self.channels.dropped_since(joined.asked)
        except RateLimited:
            names, unsure = {}, set(among)  # Ask channel by channel, which has a higher rate limit.
        found = {channel: names[channel] for channel in among if channel in names and channel not in unsure}
        for channel in unsure.intersection(among):
            if self.is_member(user, channel) and (about := self._about.get(channel)).open:
                found[channel] = about.name
        return found

    def people_in(self, channel: str) -> list[Member]:
        return [one for one in self._directory.members(self.channels.get(channel)) if one.person]

    def user_named(self, channel: str, name: str) -> str | None:
        """Return the one member of the channel who has exactly this name, if there is one."""
        try:
            people = self.people_in(channel)
        except (SlackApiError, OSError, HTTPException):
            # The step must wait, or its action would be left without an owner.
            raise Unavailable("Slack could not be asked who is in this channel.") from None
        except SlackRefusal as error:
            # The card then shows the name as it was spoken, which is no reason to lose the minutes.
            log.warning("Could not list the members of %s: %s", channel, error)
            return None
        matches = [one.id for one in people if name.casefold() in (known.casefold() for known in one.names)]
        return matches[0] if len(matches) == 1 else None

    def _describe(self, channel: str) -> Channel:
        try:
            about = self._api.call("conversations.info", channel=channel)["channel"]
        except SlackRefusal as refusal:
            if refusal.code != "channel_not_found":
                raise
            # That is all that Slack says of a private channel which the bot is not in.
            return Channel(channel, private=True, open=False)
        private = about.get("is_private") is not False
        return Channel(about.get("name", channel), private, open=not about.get("is_archived"))

    def _list_channels(self, user: str | None) -> _Joined:
        """List a user's channels, or with no user, the bot's own."""
        which = {"user": user, "types": "public_channel,private_channel", "exclude_archived": True}
        joined, cursor = _Joined(time.monotonic(), {}), None
        try:
            while True:
                page, cursor = self._paced.page("users.conversations", cursor, **which)
                joined.names.update((one["id"], one["name"]) for one in page["channels"])
                if not cursor:
                    return joined
        except SlackRefusal as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return joined
