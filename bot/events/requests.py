"""The events with which a front end starts work, or takes a file back.

They are defined below the features that handle them, so that a front end stores one without importing any.
"""

from typing import Literal

from bot.events.handlers import Event

MENTION = "mention "
"""Begins the key of every question."""


class Upload(Event):
    """A file was shared in a channel, and may be a transcript."""

    event: Literal["upload"] = "upload"
    channel: str
    ts: str
    thread: str
    file: str
    by: str
    comment: str
    asked_by: str | None = None
    """Who used the message shortcut, if that is how it came."""


class Deletion(Event):
    """A file was deleted, so whatever was read from it must be forgotten."""

    event: Literal["deletion"] = "deletion"
    file: str

    def should_give_up(self, out_of_tries: bool) -> bool:
        return False  # Its words must be erased, however long that takes.


class ShipRequest(Event):
    """Someone asked for a change to be made."""

    event: Literal["ship"] = "ship"
    channel: str
    by: str
    words: str
    only: str | None = None
    """The agent to run alone, if any."""


class ThreadReply(Event):
    """Someone wrote in the thread of a run."""

    event: Literal["reply"] = "reply"
    run: int
    channel: str
    thread: str
    by: str
    text: str
    """In Slack's markup."""
    has_files: bool = False


def upload_key(channel: str, file: str) -> str:
    return f"upload {channel} {file}"


def deletion_key(file: str) -> str:
    return f"deleted {file}"


def ship_key(origin: str) -> str:
    return f"ship {origin}"


def thread_reply_key(channel: str, ts: str) -> str:
    return f"reply {channel} {ts}"


def mention_key(channel: str, ts: str) -> str:
    """Return the key of a question, whether or not it came by a mention."""
    return f"{MENTION}{channel} {ts}"
