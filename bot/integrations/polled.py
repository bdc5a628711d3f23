"""What the bot may ask of a service that holds meetings. Each must pass tests/integrations/test_polled.py."""

import datetime as dt
from dataclasses import dataclass
from typing import Protocol

from agents.base import Unavailable
from bot.transcripts.sources import TranscriptSource


class NotReady(Unavailable):
    """The service works, and the transcript may still come. `retry_after` grows with the wait."""


@dataclass(frozen=True)
class Held:
    """One meeting that has ended."""

    reference: str
    """It never changes, and no other meeting in any service has it."""
    start: dt.datetime


@dataclass(frozen=True)
class Details:
    """What the service knows of a meeting besides its words. Credentials are masked."""

    title: str
    """Empty if it has none."""
    start: dt.datetime
    participants: tuple[str, ...]
    """The names of those who joined, whether or not they spoke."""


class PolledSource(TranscriptSource, Protocol):
    """The meetings held in one mapped room. It asks the service about no others.

    Any call raises `Unavailable` for a passing fault, and another `Failure`, which says what to do, for a
    lasting one. About one meeting, `read` raises `NotReady` while its transcript may still come, `Missing`
    when none will, and another `Unreadable` when it came and can't be used. So call `read` before `details`.
    When only some parts come, it returns those as a `partial` transcript.
    """

    def held_since(self, since: dt.datetime) -> list[Held]:
        """Return the meetings that began at or after `since` and have ended, oldest first.

        A meeting is listed only once it ends, so `since` must reach back past the longest meeting.
        """

    def details(self, reference: str) -> Details: ...

    def check_sign_in(self) -> None:
        """Try the credentials alone, whether or not the room exists."""

    def check(self) -> str:
        """Try the credentials and each permission, and return a line on what was found."""
