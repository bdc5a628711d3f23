"""The objects that a workspace holds. They are immutable, so an old one is a true snapshot."""

import secrets
from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]

BROADCAST = "thread_broadcast"
"""The subtype of a reply that is also shown in its channel."""


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(5).upper()


def dm_id(user: str) -> str:
    return f"D{user[1:]}"


class Model(BaseModel, frozen=True):
    id: str


class User(Model, frozen=True):
    name: str
    guest: bool = False
    outsider: bool = False
    bot: bool = False
    tz: str = "UTC"
    deactivated: bool = False

    @property
    def handle(self) -> str:
        return ".".join(self.name.lower().split())


class Channel(Model, frozen=True):
    name: str
    private: bool = False
    shared: bool = False
    direct: bool = False
    """Whether it is the direct messages between its first member and the bot."""
    members: tuple[str, ...] = ()
    archived: bool = False


class Post(Model, frozen=True):
    """A message. Its id is its timestamp, which here is unique across channels."""

    channel: str
    user: str
    text: str = ""
    blocks: list[Json] = []
    thread: str | None = None
    subtype: str | None = None
    file: str | None = None
    metadata: Json | None = None
    only_for: str | None = None
    """For an ephemeral message, the user who sees it."""

    @property
    def broadcast(self) -> bool:
        return self.subtype == BROADCAST


class Notice(Post, frozen=True):
    """A line of Slack's own in a channel's history, such as who has joined. The page does not show it."""


class File(Model, frozen=True):
    name: str
    size: int
    user: str
    channel: str
    ts: str
    deleted: bool = False
    huddle: tuple[str, ...] = ()
    """Who was in the huddle, if it is a huddle's notes."""

    @property
    def is_canvas(self) -> bool:
        return self.name.endswith(".canvas")


class Pane(Model, frozen=True):
    """A Home tab, or one view in a modal's stack. A person has at most one tab and one stack."""

    user: str
    view: Json
    hash: str
    below: tuple[str, ...] = ()
    """The ids of the views that this one was pushed onto, from the bottom up."""
    picked: Json = {}
    """What has been picked outside input blocks, by block id and action id."""


class Event(Model, frozen=True):
    body: Json
    time: int
    attempts: int = 0


class ReplyAddress(Model, frozen=True):
    """Where an answer through one response URL goes, and how long the URL lasts."""

    user: str
    channel: str
    source: str | None
    expires: float
    uses_left: int
