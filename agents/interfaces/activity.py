"""How a project's work stands and what has moved, as far as one channel may see it.

Unlike `Memory`, it reads a span of time or a page at once, so that its cost does not grow with the history.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from agents.interfaces.memory import Entry, Origin, PullState, R
from agents.records import Cite, Record, Section
from agents.records.bulletin import Span
from agents.records.meeting import Meeting, MeetingType
from agents.records.minutes import Action

T_co = TypeVar("T_co", covariant=True)

HOUR, DAY = 3600, 86_400


@dataclass(frozen=True)
class Limited(Generic[T_co]):
    first: Sequence[T_co]
    total: int


@dataclass(frozen=True)
class Waiting:
    """One run that can't go on without a person."""

    origin: Origin
    on: tuple[str, ...]
    """The project's approvers, or else whoever started it. Empty if that is nobody who may approve."""
    since: float
    cards: tuple[str, ...]
    conflicts: tuple[str, ...] = ()
    """The cards that are at odds with something on record."""
    stopped: int = 0
    """How many steps have failed or ask something."""
    unstarted: bool = False


@dataclass(frozen=True, kw_only=True)
class TeamPull(PullState):
    """A pull request that someone on the team has opened, or has merged."""

    title: str
    author: str
    names: tuple[str, ...]
    """The keys and ids of what it is for, in lower case."""


class Activity(Protocol):
    """A project's recent activity.

    What waits is always the channel's own, and `own` limits the rest to that.
    """

    def waiting(self, limit: int, among: Sequence[Origin] | None = None) -> Limited[Waiting]:
        """Return the runs that wait for a person, the longest wait first. `among` keeps only these runs."""

    def opened(self, span: Span) -> Sequence[Waiting]:
        """Return only the gates that began to wait in the span, and still do."""

    def decided(self, span: Span, *kinds: type[R], own: bool = False) -> Sequence[Entry[R]]:
        """Return the records approved in the span, or withdrawn in it after an earlier approval."""

    def moved(self, span: Span, *kinds: type[R]) -> Sequence[Entry[R]]:
        """Return the records that went outside in the span, or last changed their status there."""

    def pulls_moved(self, span: Span) -> Sequence[TeamPull]:
        """Return people's pull requests that were opened, merged or closed in the span, the latest first."""

    def open(
        self,
        kind: type[R],
        limit: int,
        *,
        due: tuple[dt.date, dt.date] | None = None,
        owner: str | None = None,
        among: Sequence[Origin] | None = None,
        own: bool = False,
    ) -> Limited[Entry[R]]:
        """Return the key records that are approved and current, and neither closed nor done in a tracker.

        The latest come first.
        """

    def undated(self, after: dt.date, today: dt.date) -> Sequence[Entry[Action]]:
        """Return the channel's open key actions with no date that have come up since the day `after`.

        One comes up before the next meeting of its series, or else a week after its own.
        """

    def meetings(self, limit: int, type: MeetingType | None = None) -> Sequence[tuple[Entry[Meeting], float]]:
        """Return the channel's meetings, the latest first, each with the time of its upload."""

    def spent_usd(self, span: Span) -> float: ...

    def cite(self, about: Entry[Record] | Origin) -> Cite:
        """Return a link to where a record went outside, or else to its thread."""


class OpenDecisions(Protocol):
    def section(self) -> tuple[Section, ...]:
        """Return a bulletin's section on the decisions that wait for an experiment, or none."""
