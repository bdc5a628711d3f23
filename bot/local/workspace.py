"""The workspace's interface for tests: set it up, read it, and inject faults."""

import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import urlsplit

from bot.local import changes
from bot.local.actor import Actor, Where, id_of
from bot.local.api_calls import ApiCalls, Call, Fault, Pace
from bot.local.blockkit import known_zone
from bot.local.changes import CONTENTS
from bot.local.connection import Ack, BotConnection
from bot.local.errors import Impossible
from bot.local.installation import APP_TOKEN, BOT_TOKEN, BOT_USER, SIGNING_SECRET
from bot.local.methods import METHODS
from bot.local.models import Channel, Event, Json, User, new_id
from bot.local.same_origin import LOOPBACK
from bot.local.snapshots import Message, View
from bot.local.team import Team

T = TypeVar("T")

UNLIMITED = Pace()


class Workspace:
    """A Slack workspace with the app installed. Given a folder, it is kept there and carries on from it."""

    bot_token, app_token, signing_secret, bot_user = BOT_TOKEN, APP_TOKEN, SIGNING_SECRET, BOT_USER

    def __init__(self, folder: Path | str | None = None, pace: Pace = UNLIMITED) -> None:
        self.team = Team(Path(folder) if folder else None)
        self.courier, self.api = BotConnection(self.team), ApiCalls(pace)
        self.sample_change: str | None = None
        """The command behind the page's Ship a sample change button, or None for no button."""

    @classmethod
    def seeded(cls, folder: Path | str | None = None) -> Self:
        """Return a workspace with the demo's made-up people and channels."""
        workspace = cls(folder)
        if not workspace.team.people():
            east, west = "Europe/Lisbon", "America/New_York"
            zones = {"Ada Example": east, "Bo Sample": east, "Cleo Mockford": west}
            staff = [workspace.add_user(name, tz=zone) for name, zone in zones.items()]
            guest = workspace.add_user("Gus Placeholder", guest=True, tz=west)
            product = workspace.add_channel("product", members=[*staff, guest], bot=False)
            workspace.add_channel("general", members=staff, bot=False)
            leads = workspace.add_channel("leads", private=True, members=staff[:2], bot=False)
            staff[0].invite_bot(product)
            staff[0].invite_bot(leads)
        return workspace

    @property
    def calls(self) -> list[Call]:
        """The bot's calls, each with its `method`, `params`, `time`, `outcome` and `details`."""
        return self.api.calls

    @property
    def acks(self) -> list[Ack]:
        """The deliveries to the bot, each with its `kind`, `payload`, `retry` and `latency`."""
        return self.courier.acks

    @property
    def scopes(self) -> set[str]:
        """The bot's scopes. Discard one, and the calls that need it get missing_scope."""
        return self.team.scopes

    @property
    def connected(self) -> bool:
        """Whether the bot has a socket or an HTTP address. `courier.sockets` counts its sockets."""
        return self.courier.connected

    @property
    def unacknowledged(self) -> list[Json]:
        """The events that the bot has yet to acknowledge."""
        return [event.body for event in self.team.outbox]

    def add_user(
        self, name: str, guest: bool = False, outsider: bool = False, bot: bool = False, tz: str = "UTC"
    ) -> Actor:
        """Add a person, and return their actor. `tz` is an IANA name."""
        user = User(id=new_id("U"), name=name, guest=guest, outsider=outsider, bot=bot, tz=known_zone(tz))
        return self.user(self.team.users.put(user).id)

    def deactivate(self, person: Actor) -> None:
        """Deactivate a person and emit user_change. They stay on lists of members, but can't act."""
        changes.deactivate(self.team, person.id)

    def add_channel(
        self,
        name: str,
        private: bool = False,
        shared: bool = False,
        members: Iterable[Actor] = (),
        bot: bool = True,
    ) -> Channel:
        """Add a channel. No event is emitted: its members, and the bot, have always been there."""
        ids = (*(member.id for member in members), *([BOT_USER] if bot else []))
        return self.team.channels.put(
            Channel(id=new_id("C"), name=name, private=private, shared=shared, members=ids)
        )

    def user(self, name_or_id: str) -> Actor:
        for person in self.team.people():
            if name_or_id in (person.id, person.name):
                return Actor(self.team, self.courier, person.id)
        raise Impossible(f"There is nobody called {name_or_id}.")

    def channel(self, name: str) -> Channel:
        for channel in self.team.channels:
            if channel.name == name:
                return channel
        raise Impossible(f"There is no channel called {name}.")

    def messages(self, channel: Where) -> list[Message]:
        """Return a channel's messages, oldest first, without replies or ephemeral messages."""
        return [Message(self.team.name_of, post) for post in self.team.history(id_of(channel))]

    def broadcasts(self, channel: Where) -> list[Message]:
        """Return the replies that are also shown in a channel, oldest first."""
        return [Message(self.team.name_of, post) for post in self.team.broadcasts(id_of(channel))]

    def thread(self, channel: Where, ts: str) -> list[Message]:
        """Return the replies to a message, oldest first, without the message itself."""
        return [Message(self.team.name_of, post) for post in self.team.history(id_of(channel), ts)]

    def attachments(self, channel: Where, ts: str) -> list[tuple[str, str]]:
        """Return the name and text of each file that the bot has in a thread, oldest first."""
        with self.team.lock:
            files = (self.team.files.get(post.file) for post in self.team.history(id_of(channel), ts))
            return [
                (file.name, self.team.storage.read(CONTENTS, file.id).decode(errors="replace"))
                for file in files
                if file and file.user == BOT_USER and not file.deleted
            ]

    def wait(self, predicate: Callable[[], T | None], timeout: float = 10) -> T:
        """Return the predicate's first truthy value, or fail with `dump()` after `timeout` seconds."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while not (value := predicate()):
            if time.monotonic() > deadline:
                raise AssertionError(f"Still not so after {timeout} s. The workspace:\n{self.dump()}")
            time.sleep(0.02)
        return value

    def deliver_to(self, url: str | None) -> None:
        """Switch to signed HTTP at a loopback address, or with None back to Socket Mode."""
        if url and not (urlsplit(url).scheme == "http" and urlsplit(url).hostname in LOOPBACK):
            raise ValueError(f"The local workspace delivers only to http://127.0.0.1, not to {url}.")
        self.courier.deliver_to(url)

    def redeliver(self, what: Message | str | None = None) -> int:
        """Deliver again the events of one message, of one type, or all, and return how many."""
        self.wait(lambda: not self.unacknowledged)
        events = [event for event in self.courier.events if what is None or _concerns(event, what)]
        if not events:
            raise Impossible(f"There has been no event for {what}.")
        for event in events:
            self.courier.redeliver(event)
        return len(events)

    def fail(self, method: str, how: str | int, times: int = 1, retry_after: float = 1) -> None:
        """Make the next calls of a method, "upload", "download" or "response_url" fail, after any planned.

        `how` is an error code, 429, 500, "login_page", or "drop_before" or "drop_after" to drop the
        connection before or after the call takes effect.
        """
        if method not in (*METHODS, "upload", "download", "response_url"):
            raise ValueError(f"There is no method {method}.")
        fault = Fault("429" if how == "ratelimited" else str(how), retry_after)
        self.api.planned[method].extend([fault] * times)

    def delay_shares(self, seconds: float) -> None:
        """Set how long after its upload a file of the bot's appears in the channel. It is 0.1 at first."""
        self.team.share_seconds = seconds

    def take_api_down(self, how: str | int = 503) -> None:
        """Make every call, download and upload fail until `recover`. Events are still delivered."""
        self.api.outage = Fault(str(how))

    def drop_sockets(self) -> None:
        """Close the bot's sockets, and refuse new ones until `recover`."""
        self.courier.drop_sockets()
        self.wait(lambda: not self.courier.sockets)

    def retry_events(self) -> None:
        """Retry every unacknowledged event at once, as if its pause were over."""
        self.courier.retry_events()

    def lose_events(self) -> None:
        """Give up on every unacknowledged event, as Slack does after its last retry."""
        self.courier.lose_events()

    def revoke_token(self) -> None:
        """Answer the bot's token with token_revoked until `recover`."""
        self.team.token_revoked = True

    def recover(self) -> None:
        """End an API outage, refused sockets and a revoked token, and cancel the planned faults."""
        self.api.planned.clear()
        self.api.outage = None
        self.courier.refusing = self.team.token_revoked = False

    def dump(self) -> str:
        """Return every message and view, and the latest calls, as text."""
        return "\n".join(self._dump())

    def _dump(self) -> Iterator[str]:
        team = self.team
        for channel in team.channels:
            yield f"DM with {team.name_of(channel.members[0])}" if channel.direct else f"#{channel.name}"
            posts = [post for post in team.posts if post.channel == channel.id]
            for post in sorted(posts, key=lambda post: (post.thread or post.id, post.id)):
                file = f" [{team.files[post.file].name}]" if post.file else ""
                reader = f" (only for {team.name_of(post.only_for)})" if post.only_for else ""
                words = textwrap.indent(Message(team.name_of, post).words, "  | ")
                entry = f"{post.id} {team.name_of(post.user)}{file}{reader}\n{words}"
                yield textwrap.indent(entry.rstrip(), "      " if post.thread else "  ")
        for pane in team.panes:
            yield f"{team.name_of(pane.user)} sees {View(team.name_of, pane)}"
        yield f"Connected: {self.connected}. Unacked: {[event['type'] for event in self.unacknowledged]}"
        yield f"Last calls: {[call.method for call in self.calls[-10:]]}"
        for call in [call for call in self.calls if call.outcome != "ok"][-10:]:
            yield " ".join((f"Failed: {call.method}: {call.outcome}", *call.details))


def _concerns(event: Event, what: Message | str) -> bool:
    if isinstance(what, str):
        return bool(event.body["type"] == what)
    return event.body.get("ts") == what.ts or event.body.get("file_id", "") == what.file
