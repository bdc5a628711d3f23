"""Answers the engine's questions about Slack, and has a thread redrawn when its run changes."""

import datetime as dt
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException

from slack_sdk.errors import SlackApiError

from agents.base import Unavailable
from bot.slack.api import Api, SlackRefusal
from bot.slack.members import Members
from bot.slack.message_sync import MessageSync
from bot.store import runs
from bot.store.database import Database
from bot.store.tables import RunRow


@contextmanager
def _unavailable_on_error() -> Iterator[None]:
    """Turn a failed call into Unavailable, so that the step waits for Slack and does not fail."""
    try:
        yield
    except (SlackApiError, OSError, HTTPException):
        raise Unavailable("No usable answer came from Slack.") from None


@dataclass(frozen=True)
class SlackFrontend:
    """The engine's `Frontend` when the bot runs in Slack."""

    message_sync: MessageSync
    members: Members
    api: Api
    database: Database

    def show(self, run: int) -> None:
        self.message_sync.show(run)

    def user_named(self, channel: str, name: str) -> str | None:
        return self.members.user_named(channel, name)

    @_unavailable_on_error()
    def name_of(self, user: str) -> str:
        return next(iter(self.members.users.get(user).names), user)

    @_unavailable_on_error()
    def has_guests(self, channel: str) -> bool:
        return self.members.has_guests(channel)

    @_unavailable_on_error()
    def readable_in(self, channel: str) -> Collection[str]:
        return self.members.readable_in(channel)

    @_unavailable_on_error()
    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return self.members.is_private(channel, afresh)

    @_unavailable_on_error()
    def may_approve(self, user: str, channel: str) -> bool:
        return self.members.may_approve(user, channel) and user in self.members.channels.get(channel)

    @_unavailable_on_error()
    def can_see(self, user: str, channel: str, afresh: bool = True) -> bool:
        return self.members.users.get(user).person and self.members.is_member(user, channel, afresh)

    @_unavailable_on_error()
    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        return self.members.is_member(user, channel, afresh)

    @_unavailable_on_error()
    def is_guest(self, user: str) -> bool:
        return self.members.is_guest(user)

    @_unavailable_on_error()
    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        return self.members.channels_of(user, among)

    @_unavailable_on_error()
    def has_bot(self, channel: str) -> bool:
        return self.members.has_bot(channel)

    @_unavailable_on_error()
    def people_in(self, channel: str) -> Mapping[str, Sequence[str]]:
        return {one.id: one.names for one in self.members.people_in(channel)}

    @_unavailable_on_error()
    def today_for(self, user: str) -> dt.date:
        return dt.datetime.now(self.members.users.get(user).zone).date()

    def can_decide(self, run: int) -> bool:
        return True

    @_unavailable_on_error()
    def link_to(self, run: RunRow) -> str | None:
        """Return a link to the run's status message, or to its upload if there is no such message."""
        with self.database.read() as session:
            status = runs.status_message(session, runs.shown_by(session, run))
        for ts in filter(None, (status, run.thread)):
            with suppress(SlackRefusal):
                return self.api.permalink(run.channel, ts)
        return None
