"""What worries a coach, and in which of a channel's meetings it has come up."""

import datetime as dt
from collections.abc import Collection
from typing import Self

from pydantic import BaseModel

from agents.records import Card, Record
from agents.records.transcript import Evidence
from agents.text import clipped, counted, day

QUOTED = 6
"""Other meetings on a card. The rest are only counted."""
MAX_QUOTE = 240


class Worry(BaseModel, frozen=True):
    text: str
    said: Evidence | None
    same_as: tuple[str, ...] = ()
    """The `Raising.id` of each time that another meeting raised it."""


class Echo(BaseModel, frozen=True):
    """How another meeting put it."""

    meeting: str
    held: dt.date
    said: Evidence


class Concern(Record, frozen=True):
    """One that recurs, or else all that a meeting raised for the first time, which share a card."""

    kind = "concern"
    prefix = "CON"
    plural = "Concerns"

    worries: tuple[Worry, ...]
    echoes: tuple[Echo, ...] = ()
    erased: int = 0
    """Meetings that it counted until they were forgotten."""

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
    return f"“{clipped(said.quote, limit)}” — {clipped(said.speaker or 'Unknown speaker', 60)}"


def _dated(echo: Echo) -> tuple[str, str]:
    return f"{day(echo.held)} ({echo.meeting})", quote(echo.said)
