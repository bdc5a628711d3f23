"""The objects that every Slack listener is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.service import Service, Viewer
from bot.slack.api import Api
from bot.slack.blocks import Message
from bot.slack.feature import SlackFeature, layouts_of
from bot.slack.home.publisher import HomePublisher
from bot.slack.layouts import Layouts
from bot.slack.members import Members
from bot.slack.message_sync import MessageSync
from bot.store.runs import is_direct
from bot.store.tables import RunRow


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
        """Return what this person can read and do in this channel, or with None, on their Home.

        Direct messages are no channel, and cover all of theirs, as Home does.
        """
        if channel and is_direct(channel):
            channel = None
        return Service(self.engine, self.members, self.inbox, Viewer(user, channel))

    def service_later(self, user: str, channel: str) -> Service:
        """Return the service for what someone began in the channel, and may have left it since.

        A modal stays open, and a request may wait out an outage.
        """
        return self.service(user, channel if self.members.can_open(user, channel) else None)

    def link_to(self, run: RunRow) -> str | None:
        return self.engine.frontend.link_to(run)

    def reply(self, key: str, channel: str, thread: str | None, message: Message) -> None:
        """Post the answer to the event with this key, once however often the event is tried."""
        Ledger(self.engine.database).create(self.api.posting(reply_key(key), channel, thread, message))

    def run(self, run_id: int) -> RunRow:
        """Return the run that a button or a form names. It says which channel to bind the `Service` to."""
        with self.engine.database.read() as session:
            row = session.get(RunRow, run_id)
        if row is None:
            raise Refused("I have no record of that run. It may belong to an earlier database.")
        return row


def reply_key(event: str) -> str:
    return f"reply {event}"
