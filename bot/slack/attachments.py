"""Files that the bot attaches to a thread, or sends to a person. Each is uploaded once, and never updated."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from agents.base import Failure, Unavailable
from agents.records import short_hash
from agents.text.credentials import masked
from bot.engine.ledger import Ledger, WriteRequest
from bot.slack import blocks as b
from bot.slack.api import TIMEOUT, Api, RateLimited, SlackRefusal, has_marker_block, is_temporary
from bot.store.tables import IntentRow, RunRow

log = logging.getLogger(__name__)

TRIES = 3


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str

    @property
    def hash(self) -> str:
        return short_hash([self.name, self.text])


@dataclass(frozen=True)
class OutgoingFile:
    """A file, the words that are shown above it, and where it goes."""

    name: str
    data: bytes
    caption: str
    channel: str
    thread: str | None = None


class AttachFailed(Unavailable):
    """The file was not attached, and another try may succeed."""


def is_file(intent: IntentRow) -> bool:
    """Return whether a ledger row is a file's. Its receipt is an id, where a message's is a timestamp."""
    return (intent.receipt or "").startswith("F")


class Attacher:
    def __init__(self, api: Api, ledger: Ledger) -> None:
        self._api, self._ledger = api, ledger
        self._failures: Counter[str] = Counter()

    def attach(self, key: str, run: RunRow, thread: str | None, attachment: Attachment) -> None:
        """Upload a file to the thread, or raise AttachFailed to be called again.

        An outage is waited out. After a few refusals it gives up until a restart, as the card has the text.
        """
        if self._failures[key] >= TRIES:
            return
        data = masked(attachment.text).encode()
        file = OutgoingFile(attachment.name, data, "The whole text:", run.channel, thread)
        try:
            self.send(key, run.id, file, attachment.hash)
        except RateLimited:
            raise
        except Unavailable as fault:
            raise AttachFailed(str(fault)) from None
        except Failure as failure:
            self._failures[key] += 1
            if self._failures[key] < TRIES:
                raise AttachFailed(str(failure)) from None
            log.warning("Gave up attaching %s. %s", attachment.name, failure, extra={"run": run.id})

    def send(self, key: str, run: int | None, file: OutgoingFile, content: str) -> None:
        """Upload a file and share it, once for this key. `content` is a hash of what it says."""
        uploaded: list[str] = []

        def share(marker: str) -> str:
            # Slack shares a file in its own time, so one that was not found may yet appear.
            for earlier in uploaded:
                self._delete_file(earlier)
            uploaded.append(self._upload(file))
            self._api.call(
                "files.completeUploadExternal",
                files=[{"id": uploaded[-1], "title": file.name}],
                channel_id=file.channel,
                thread_ts=file.thread,
                blocks=[b.rich(b.paragraph(b.words(file.caption))) | {"block_id": marker}],
            )
            return uploaded[-1]

        find = partial(self._api.find, file.channel, file.thread)
        self._ledger.create(WriteRequest(key, share, find, TIMEOUT, True, run, content))

    def detach(self, intent: IntentRow, run: RunRow, thread: str | None) -> None:
        """Delete a file and its message, which would otherwise stay to say that a file was deleted."""
        self._delete_file(str(intent.receipt))
        with suppress(SlackRefusal):
            for message in list(self._api.since(run.channel, thread, intent.marker)):
                if has_marker_block(message, intent.marker):
                    self._api.delete(run.channel, message["ts"])

    def _upload(self, file: OutgoingFile) -> str:
        """Upload a file, and return its id. Nobody can see it yet, so any fault is a sure failure."""
        try:
            upload = self._api.call("files.getUploadURLExternal", filename=file.name, length=len(file.data))
            self._api.upload(upload["upload_url"], file.data)
        except Failure:
            raise
        except Exception as error:
            kind = Unavailable if is_temporary(error) else Failure
            raise kind(f"The upload to Slack failed ({type(error).__name__}).") from None
        return str(upload["file_id"])

    def _delete_file(self, file: str) -> None:
        try:
            self._api.call("files.delete", file=file)
        except SlackRefusal as refusal:
            if refusal.code not in ("file_not_found", "file_deleted"):
                raise
