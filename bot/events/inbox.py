"""The durable inbox. An event is stored before its sender gets an answer, so that a crash loses none."""

import threading
from typing import Literal

from agents.text.credentials import kinds_in, masked
from bot.events.handlers import Event
from bot.store.database import Database
from bot.store.inbox import Inbox

TYPED = ("comment", "text", "words")
"""The fields of events that hold what someone typed."""


class MaskedText(Event):
    """Someone typed a credential, and is to be told that it was masked."""

    event: Literal["masked"] = "masked"
    by: str
    where: str
    channel: str | None = None
    kinds: list[str]


class EventInbox(Inbox):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.wakeup = threading.Event()
        """Is set when the dispatcher should look for events that are due."""
        self.failed_stores = 0
        """How many events could not be stored. Slack may give up on them before the database is back."""

    def store(self, key: str, event: Event) -> None:
        """Store an event with its credentials masked. Only the first event with a key counts."""
        fields = dict(event)
        typed = {name: fields[name] for name in TYPED if fields.get(name)}
        if kinds := kinds_in("\n".join(typed.values())):
            event = event.model_copy(update={name: masked(text) for name, text in typed.items()})
            self.note_credentials(fields["by"], fields["channel"], fields.get("ts") or key, kinds)
        try:
            self.put(key, event.model_dump_json())
        except Exception:
            self.failed_stores += 1
            raise
        self.wakeup.set()

    def note_credentials(self, author: str, channel: str, message: str, kinds: list[str]) -> None:
        """Have an author told that their message held credentials, once however many events it makes."""
        found = MaskedText(by=author, where="your message", channel=channel, kinds=kinds)
        self.store(f"masked {channel} {message}", found)

    def hasten(self) -> None:
        """Make every postponed event due now."""
        super().hasten()
        self.wakeup.set()
