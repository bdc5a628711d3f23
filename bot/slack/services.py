"""What every listener has to hand."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.client import HTTPException

from slack_sdk.errors import SlackApiError

from agents.base import Unavailable
from agents.text import counted
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.service import Service, Viewer
from bot.slack.api import Api, SlackRefusal
from bot.slack.blocks import Message
from bot.slack.feature import SlackFeature, layouts_of
from bot.slack.home.publisher import HomePublisher
from bot.slack.layouts import Layouts
from bot.slack.members import Members
from bot.slack.message_sync import MessageSync
from bot.slack.parts import STATUS
from bot.slack.thread_snapshot import key_of
from bot.store.database import Database
from bot.store.tables import IntentRow, RunRow


@contextmanager
def _reading() -> Iterator[None]:
    """Makes a step wait for Slack, where it would fail with an internal error."""
    try:
        yield
    except (SlackApiError, OSError, HTTPException):
        raise Unavailable("No usable answer came from Slack.") from None


@dataclass(frozen=True)
class SlackFrontend:
    message_sync: MessageSync
    members: Members
    api: Api
    database: Database

    def show(self, run: int) -> None:
        self.message_sync.show(run)

    def user_named(self, channel: str, name: str) -> str | None:
        return self.members.user_named(channel, name)

    @_reading()
    def name_of(self, user: str) -> str:
        return next(iter(self.members.users.get(user).names), user)

    @_reading()
    def readable_in(self, channel: str) -> Collection[str]:
        return self.members.readable_in(channel)

    @_reading()
    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return self.members.is_private(channel, afresh)

    @_reading()
    def may_approve(self, user: str, channel: str) -> bool:
        return self.members.may_approve(user, channel) and user in self.members.channels.get(channel)

    def can_decide(self, run: int) -> bool:
        return True

    @_reading()
    def link_to(self, run: RunRow) -> str | None:
        """To the run's status message, or to its upload if that is deleted or still to be posted."""
        with self.database.read() as session:
            status = session.get(IntentRow, key_of(run.id, STATUS))
        for ts in filter(None, (status.receipt if status else None, run.thread)):
            with suppress(SlackRefusal):
                return self.api.permalink(run.channel, ts)
        return None


@dataclass(frozen=True)
class SlackServices:
    engine: Engine
    api: Api
    members: Members
    message_sync: MessageSync
    inbox: EventInbox
    home_publisher: HomePublisher = field(default_factory=HomePublisher)
    features: Sequence[SlackFeature] = ()

    @cached_property
    def layouts(self) -> Layouts:
        return layouts_of(self.features)

    def service(self, user: str, channel: str | None) -> Service:
        """Return what this person can read and do in this channel, or with None, on their Home."""
        return Service(self.engine, self.members, self.inbox, Viewer(user, channel))

    def link_to(self, run: RunRow) -> str | None:
        return self.engine.frontend.link_to(run)

    def reply(self, key: str, channel: str, thread: str | None, message: Message) -> None:
        """Answers the event with this key, once however often it is tried."""
        Ledger(self.engine.database).create(self.api.posting(reply_key(key), channel, thread, message))

    def require_presence(self, channel: str) -> None:
        """Commands and shortcuts also arrive from channels that the bot is not in."""
        try:
            about = self.api.call("conversations.info", channel=channel)["channel"]
            present = about.get("is_member") and not about.get("is_archived")
        except SlackRefusal:
            present = False
        if not present:
            raise Refused("That needs a channel that I am in. Add me to one with /invite @Countersign.")

    def require_runner(self, channel: str, user: str) -> None:
        """For whatever spends money or posts in the channel."""
        self.require_presence(channel)
        self.members.require_approver(user, channel)

    def run(self, run_id: int) -> RunRow:
        with self.engine.database.read() as session:
            row = session.get(RunRow, run_id)
        if row is None:
            raise Refused("I have no record of that run. It may belong to an earlier database.")
        return row

    def forget(self, run: RunRow, user: str) -> str:
        if user != run.started_by and not self.members.may_approve(user, run.channel):
            raise Refused("Only its uploader, or someone who may approve here, can have a meeting forgotten.")
        kept = counted(
            control.forget(self.engine, run.id, user), "approved record stays", "approved records stay"
        )
        upload = " The file is still in Slack until its uploader deletes it." if run.file else ""
        return f"Its transcript and drafts are erased. {kept}.{upload}"


def reply_key(event: str) -> str:
    return f"reply {event}"
