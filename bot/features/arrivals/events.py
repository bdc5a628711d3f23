"""What the poll and the webhook store."""

import datetime as dt
from typing import Literal

from agents.records.transcript import Transcript
from bot.events.handlers import Event
from bot.store.tables import ARRIVED


def arrival_key(reference: str) -> str:
    """Return the key of a meeting's event, which is also its run's origin."""
    return f"{ARRIVED}{reference}"


class Arrival(Event):
    """A meeting for a channel. All its text is masked."""

    event: Literal["arrival"] = "arrival"
    channel: str
    transcript: Transcript
    service: str = ""
    """Where it was held, if it was polled."""
    title: str = ""
    start: dt.datetime | None = None
    """With a time zone. Its day is the one that it falls on for the channel."""
    date: dt.date | None = None
    participants: tuple[str, ...] = ()


class NoTranscript(Event):
    """A mapped meeting was held, and nothing will come of it."""

    event: Literal["no transcript"] = "no transcript"
    channel: str
    title: str
    start: dt.datetime
    why: str
    once: str | None
    """The channel is told of only the first meeting with this key. With None, it is not told."""


class SourceStopped(Event):
    """A service has stopped giving a channel its meetings."""

    event: Literal["source stopped"] = "source stopped"
    channel: str
    service: str
    cause: str
