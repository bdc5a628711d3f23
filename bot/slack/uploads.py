"""Stores an event for each file that is shared in a channel."""

from collections.abc import Iterator

from sqlalchemy import select

from bot.events.handlers import NotYet
from bot.events.requests import Upload, upload_key
from bot.slack import blocks as b
from bot.slack.api import Payload
from bot.slack.services import SlackServices, reply_key
from bot.store.runs import is_direct
from bot.store.tables import IntentRow, RunRow

CHECK_AGAIN = 0.2
"""Seconds, at least, between checks of whether a file has been read."""


def shared_in(channel: str, message: Payload) -> Iterator[Upload]:
    for file in message.get("files", ()):
        yield Upload(
            channel=channel,
            ts=message["ts"],
            thread=message.get("thread_ts") or message["ts"],
            file=file["id"],
            by=message.get("user") or message["bot_id"],
            comment=b.unescape(message.get("text") or ""),
        )


def store(services: SlackServices, channel: str, message: Payload) -> None:
    if is_direct(channel):
        return  # A meeting belongs to a channel, whose people review it.
    for upload in shared_in(channel, message):
        services.inbox.store(upload_key(channel, upload.file), upload)


def has_answer(services: SlackServices, channel: str, file: str) -> bool:
    """Return whether a file was taken for a transcript, and so got a run or a refusal.

    Raises NotYet until the file has been read.
    """
    key = upload_key(channel, file)
    if services.inbox.is_waiting(key):
        raise NotYet("The file has not been read yet.", CHECK_AGAIN)
    with services.engine.database.read() as session:
        started = session.scalar(select(RunRow.id).filter_by(origin=key))
        return bool(started or session.get(IntentRow, reply_key(key)))
