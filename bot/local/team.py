"""The workspace's data, and who may see which part of it. Slack's API calls a workspace a team."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bot.local.installation import BOT_NAME, BOT_USER, SCOPES, SYSTEM_USER
from bot.local.models import Channel, Event, File, Json, Notice, Pane, Post, ReplyAddress, User, dm_id, new_id
from bot.local.storage import Storage, Table


@dataclass(frozen=True)
class PendingUpload:
    """An upload of the bot's that is not yet complete."""

    name: str
    length: int
    data: bytes = b""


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
        self.triggers: dict[str, tuple[str | None, float]] = {}
        """Each trigger id's user, or None once it is used, and when it was made."""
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

    def pane(self, user: str, kind: str) -> Pane | None:
        return next((pane for pane in self.panes if (pane.user, pane.view["type"]) == (user, kind)), None)

    def show(self, user: str, view: Json, view_id: str | None = None) -> Pane:
        """Replace a person's modal or Home tab with this view."""
        with self.lock:
            if (old := self.pane(user, view["type"])) and old.id != view_id:
                self.panes.drop(old.id)
            return self.panes.put(
                Pane(id=view_id or new_id("V"), user=user, view=view, hash=secrets.token_hex(8))
            )

    def emit(self, body: Json) -> None:
        """Emit an event, which stays in the outbox until the bot acknowledges it."""
        with self.lock:
            body = {"event_ts": self.next_ts()} | body
            event = self.outbox.put(Event(id=new_id("Ev"), body=body, time=int(time.time())))
            if self.dispatch:
                self.dispatch(event)
