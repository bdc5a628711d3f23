"""The workspace's data, and who may see which part of it. Slack's API calls a workspace a team."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bot.local.errors import SlackError
from bot.local.installation import BOT_NAME, BOT_USER, SCOPES, SYSTEM_USER
from bot.local.models import Channel, Event, File, Json, Notice, Pane, Post, ReplyAddress, User, dm_id, new_id
from bot.local.storage import Storage, Table

MAX_STACK = 3


@dataclass(frozen=True)
class PendingUpload:
    """An upload of the bot's that is not yet complete."""

    name: str
    length: int
    data: bytes = b""


@dataclass(frozen=True)
class Trigger:
    user: str
    made: float
    modal: str | None
    """The id of the modal's view in which the person acted, if they did so in one."""
    used: bool = False


class Team:
    def __init__(self, folder: Path | None) -> None:
        self.storage = Storage(folder)
        self.lock = self.storage.lock
        self.users = Table(self.storage, User)
        self.channels = Table(self.storage, Channel)
        self.posts = Table(self.storage, Post)
        self.notices = Table(self.storage, Notice)
        self.files = Table(self.storage, File)
        self.panes = Table(self.storage, Pane)
        self.reply_addresses = Table(self.storage, ReplyAddress)
        self.outbox = Table(self.storage, Event)
        self.triggers: dict[str, Trigger] = {}
        self.uploads: dict[str, PendingUpload] = {}
        self.share_seconds = 0.1
        self.scopes = set(SCOPES)
        self.token_revoked = False
        self.url = ""
        self.dispatch: Callable[[Event], object] | None = None
        self._last_tick = max((int(post.id.replace(".", "")) for post in self.posts), default=0)
        for address in self.reply_addresses:
            if address.expires < time.time():
                self.reply_addresses.drop(address.id)
        self.users.put(User(id=BOT_USER, name=BOT_NAME, bot=True))
        self.users.put(User(id=SYSTEM_USER, name="Workspace"))

    def next_ts(self) -> str:
        """Return a new timestamp. It follows the wall clock, but never goes backwards."""
        with self.lock:
            self._last_tick = max(self._last_tick + 1, time.time_ns() // 1000)
            return "{}.{:06}".format(*divmod(self._last_tick, 1_000_000))

    def people(self) -> list[User]:
        return [u for u in self.users if u.id not in (BOT_USER, SYSTEM_USER) and not u.deactivated]

    def dm(self, user: str) -> Channel:
        """Return a person's direct messages with the bot, opening them if need be."""
        with self.lock:
            return self.channels.get(dm_id(user)) or self.channels.put(
                Channel(
                    id=dm_id(user), name="directmessage", private=True, direct=True, members=(user, BOT_USER)
                )
            )

    def name_of(self, key: str) -> str:
        known = self.users.get(key) or self.channels.get(key)
        return known.name if known else key

    def sees(self, user: str, channel: Channel) -> bool:
        person = self.users[user]
        return user in channel.members or not (channel.private or person.guest or person.outsider)

    def post_in(self, channel: str, ts: str | None) -> Post | None:
        post = self.posts.get(ts)
        return post if post and post.channel == channel and not post.only_for else None

    def history(self, channel: str, thread: str | None = None) -> list[Post]:
        """Return a channel's top-level messages, or a thread's replies, oldest first and none ephemeral."""
        return [p for p in self.posts if p.thread == thread and p.channel == channel and not p.only_for]

    def broadcasts(self, channel: str) -> list[Post]:
        return [post for post in self.posts if post.broadcast and post.channel == channel]

    def stack(self, user: str, kind: str) -> list[Pane]:
        """Return a person's views of one kind, from the bottom up."""
        return [pane for pane in self.panes if (pane.user, pane.view["type"]) == (user, kind)]

    def pane(self, user: str, kind: str) -> Pane | None:
        """Return the view of this kind that a person sees."""
        return next(reversed(self.stack(user, kind)), None)

    def show(self, user: str, view: Json) -> Pane:
        """Replace a person's whole modal, or their Home tab, with this view."""
        with self.lock:
            self.close_all(user, view["type"])
            return self.push(user, view)

    def push(self, user: str, view: Json) -> Pane:
        with self.lock:
            below = tuple(pane.id for pane in self.stack(user, view["type"]))
            if len(below) >= MAX_STACK:
                raise SlackError("push_limit_reached")
            return self.panes.put(Pane(id=new_id("V"), user=user, view=view, hash=_new_hash(), below=below))

    def redraw(self, pane: Pane, view: Json) -> Pane:
        return self.panes.put(pane, view=view, hash=_new_hash(), picked={})

    def close_all(self, user: str, kind: str) -> None:
        with self.lock:
            for pane in self.stack(user, kind):
                self.panes.drop(pane.id)

    def emit(self, body: Json) -> None:
        """Emit an event, which stays in the outbox until the bot acknowledges it."""
        with self.lock:
            body = {"event_ts": self.next_ts()} | body
            event = self.outbox.put(Event(id=new_id("Ev"), body=body, time=int(time.time())))
            if self.dispatch:
                self.dispatch(event)


def _new_hash() -> str:
    return secrets.token_hex(8)
