"""A coach's concerns, and the other meetings in which each has come up."""

import datetime as dt
from collections.abc import Collection
from typing import Self

from pydantic import BaseModel

from agents.records import Card, Record
from agents.records.transcript import Evidence, credited
from agents.text import clipped, counted, day

QUOTED = 6
"""The most other meetings on a card. The rest are only counted."""
MAX_QUOTE = 240


class Worry(BaseModel, frozen=True):
    text: str
    said: Evidence | None
    same_as: tuple[str, ...] = ()
    """The `Occurrence.id` of each time that another meeting raised it."""


class OtherMention(BaseModel, frozen=True):
    """The same concern, as another meeting put it."""

    meeting: str
    held: dt.date
    said: Evidence


class Concern(Record, frozen=True):
    """A concern that recurs, or else all that a meeting raised for the first time, which share a card."""

    kind = "concern"
    prefix = "CON"
    plural = "Concerns"

    worries: tuple[Worry, ...]
    echoes: tuple[OtherMention, ...] = ()
    erased: int = 0
    """How many of the meetings that it counted have been forgotten."""

    def card(self) -> Card:
        facts = [_dated(echo) for echo in self.echoes[-QUOTED:]]
        if more := len(self.echoes) - len(facts):
            facts.insert(0, ("Before those", counted(more, "more meeting")))
        if self.erased:
            facts.append(("No longer counted", counted(self.erased, "forgotten meeting")))
        recurs = self.echoes or self.erased
        label = f"raised in {counted(len(self.echoes) + 1, 'meeting')}" if recurs else "first time"
        bullet = "• " * (len(self.worries) > 1)
        return Card("\n".join(bullet + one.text for one in self.worries), (label,), tuple(facts))

    @property
    def draws_on(self) -> Collection[str]:
        return {echo.meeting for echo in self.echoes}

    def without(self, erased: Collection[str]) -> Self:
        kept = tuple(echo for echo in self.echoes if echo.meeting not in erased)
        return self.model_copy(update={"echoes": kept, "erased": self.erased + len(self.echoes) - len(kept)})


def quote(said: Evidence, limit: int = MAX_QUOTE) -> str:
    return f"“{clipped(said.quote, limit)}” — {credited(said)}"


def _dated(echo: OtherMention) -> tuple[str, str]:
    return f"{day(echo.held)} ({echo.meeting})", quote(echo.said)
