"""Scheduled messages of facts, such as digests, and the periods that they cover."""

import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Self
from zoneinfo import ZoneInfo

from agents.records import Card, Cite, Fact, Occasion, Record, Section, spelled
from agents.records.meeting import MeetingType

ON_CARD = 8
ROOM = 9_000
"""The most characters for the facts, of the 13,000 or so that a Slack message holds."""
MARKUP = 70
"""What each part of a fact costs beside its text."""


@dataclass(frozen=True)
class Span:
    """A span of time, in seconds since the epoch.

    It holds its end and not its start, so that neighbours share no moment.
    """

    start: float
    end: float

    def __contains__(self, moment: float) -> bool:
        return self.start < moment <= self.end

    def earlier(self, seconds: float) -> "Span":
        return Span(self.start - seconds, self.end - seconds)


class Period(Occasion, frozen=True):
    """The time that a bulletin covers."""

    since: float
    until: float
    zone: str
    asked: bool = False
    """Whether a person is waiting for it, so that silence would look like a fault."""

    @property
    def span(self) -> Span:
        return Span(self.since, self.until)

    @property
    def today(self) -> dt.date:
        return self.date_of(self.until)

    def date_of(self, moment: float) -> dt.date:
        return dt.datetime.fromtimestamp(moment, ZoneInfo(self.zone)).date()


Frequency = Literal["daily", "weekly"]


class DigestTime(Period, frozen=True):
    kind = "digest time"

    frequency: Frequency


class AlertCheck(Period, frozen=True):
    kind = "alert check"


class BriefingTime(Period, frozen=True):
    kind = "briefing time"

    type: MeetingType


class Bulletin(Record, frozen=True):
    key: str | None = "bulletin"
    title: str
    lead: str = ""
    lead_failure: str | None = None
    """Why there is no lead. The facts go out all the same, with this cause and Retry."""
    sections: tuple[Section, ...] = ()

    @property
    def on_card(self) -> int:
        """How many facts each section shows, if there is room."""
        return ON_CARD

    def card(self) -> Card:
        cuts = (tuple(_cut(one, most) for one in self.sections) for most in range(self.on_card, 0, -1))
        fitting = next((cut for cut in cuts if size_of(cut) <= ROOM), ())
        failure = f"❌ The lead failed. {self.lead_failure}" if self.lead_failure else ""
        retry = "Retry" if self.lead_failure else None
        return Card(
            self.lead or failure, title=self.title, sections=fitting, retry=retry, hide_if_rejected=True
        )

    def document(self) -> str | None:
        return None if self.card().sections == self.sections else f"{self.title}\n\n{self.as_text()}"

    def as_text(self) -> str:
        lines = []
        for one in self.sections:
            more = [f"- and {one.more} more"] * bool(one.more)
            lines += [f"{one.title}:", *(f"- {spelled(fact)}" for fact in one.facts), *more, ""]
        return "\n".join(lines).strip()

    @property
    def draws_on(self) -> Collection[str]:
        return {name for one in self.sections for fact in one.facts for name in _cited(fact)}

    def without(self, erased: Collection[str]) -> Self:
        kept = (
            one.model_copy(update={"facts": tuple(f for f in one.facts if _cited(f).isdisjoint(erased))})
            for one in self.sections
        )
        lead = "Some of this came from a meeting that has been forgotten, and is erased."
        return self.model_copy(update={"lead": lead, "sections": tuple(one for one in kept if one.facts)})


def _cited(fact: Fact) -> set[str]:
    return {part.id for part in fact if isinstance(part, Cite)}


def _cut(section: Section, most: int) -> Section:
    kept = section.facts[:most]
    return Section(title=section.title, facts=kept, more=section.more + len(section.facts) - len(kept))


def size_of(cut: Sequence[Section]) -> int:
    parts = sum(len(fact) + 1 for one in cut for fact in one.facts) + 4 * len(cut)
    return sum(len(one.model_dump_json()) for one in cut) + MARKUP * parts
