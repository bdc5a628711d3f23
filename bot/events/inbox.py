"""What is stored before Slack gets its answer, and dealt with afterwards."""

import datetime as dt
import threading
from typing import Literal

from pydantic import BaseModel

from agents.text.credentials import kinds_in, masked
from bot.events.requests import (
    Deletion,
    Replan,
    ShipRequest,
    ThreadReply,
    Upload,
    deletion_key,
    thread_reply_key,
)  # noqa: F401 FORWARD
from bot.events.requests import QuestionAsked as Asking  # FORWARD
from bot.events.timetable import Job
from bot.store.inbox import Inbox

TYPED = ("comment", "text", "words")
"""The fields of events that hold what someone typed."""


class LostCards(BaseModel):
    """Someone deleted a message whose cards were still to be decided."""

    event: Literal["lost cards"] = "lost cards"
    channel: str
    ts: str


class Invitation(BaseModel):
    event: Literal["invitation"] = "invitation"
    channel: str


class Departure(BaseModel):
    """Someone has left a channel, and their Home may still show it."""

    event: Literal["departure"] = "departure"
    user: str


class DecisionRequest(BaseModel):
    event: Literal["decision"] = "decision"
    channel: str
    thread: str
    ts: str
    by: str


class BugReport(BaseModel):
    event: Literal["bug"] = "bug"
    channel: str
    thread: str
    ts: str
    by: str
    bot: str
    """Our own user."""
    words: str | None = None
    """What they typed into the form, if they were shown it."""
    card: str | None = None


class ResultsFile(BaseModel):
    event: Literal["results"] = "results"
    channel: str
    thread: str
    file: str
    by: str
    within: str | None = None
    """The thread that they were looking at, if any."""


class Due(BaseModel):
    """A job's slot has come."""

    event: Literal["due"] = "due"
    job: str
    channel: str
    about: str
    day: dt.date
    """In the job's zone."""
    good_until: float


class TurnChanged(BaseModel):
    """Someone has answered or skipped a stand-up, gone away, come back or left."""

    event: Literal["turn"] = "turn"
    channel: str
    user: str
    day: dt.date
    note: str | None = None
    """To tell them in the channel."""


class MaskedText(BaseModel):
    """Someone typed a credential, and is to be told that it was masked."""

    event: Literal["masked"] = "masked"
    by: str
    where: str
    channel: str | None = None
    kinds: list[str]


class Unfinished(BaseModel):
    """A click or command was acknowledged before its work was done."""

    event: Literal["unfinished"] = "unfinished"
    by: str
    channel: str | None
    words: str


Event = (
    Upload
    | Deletion
    | LostCards
    | Invitation
    | ShipRequest
    | Replan
    | DecisionRequest
    | BugReport
    | ThreadReply
    | Due
    | TurnChanged
    | Asking
    | Departure
    | ResultsFile
    | MaskedText
    | Unfinished
)


class EventInbox:
    def __init__(self, inbox: Inbox) -> None:
        self.inbox, self.bell = inbox, threading.Event()
        self.unstored = 0
        """How many events could not be stored. Slack may give up on them before the database is back."""

    def store(self, key: str, event: Event) -> None:
        """Only the first event with a key counts. Credentials in it are masked first."""
        fields = dict(event)
        typed = {name: fields[name] for name in TYPED if fields.get(name)}
        if kinds := kinds_in("\n".join(typed.values())):
            event = event.model_copy(update={name: masked(text) for name, text in typed.items()})
            found = MaskedText(by=fields["by"], where="your message", channel=fields["channel"], kinds=kinds)
            # One message can make several events, and its author is told once.
            self.store(f"masked {fields['channel']} {fields.get('ts') or key}", found)
        try:
            self.inbox.put(key, event.model_dump_json())
        except Exception:
            self.unstored += 1
            raise
        self.bell.set()

    def enqueue(self, job: Job, slot: dt.datetime) -> None:
        day, good_until = slot.date(), slot.timestamp() + job.grace
        due = Due(job=job.name, channel=job.channel, about=job.about, day=day, good_until=good_until)
        self.store(job.key(day), due)
