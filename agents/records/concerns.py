"""What worries a coach, and in which of a channel's meetings it has come up."""

import datetime as dt
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel

from agents.interfaces.memory import Entry, Memory, Origin
from agents.records import Card, Record
from agents.records.meeting import Meeting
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


@dataclass(frozen=True)
class Raising:
    """One time that a concern was raised."""

    id: str
    entry: Entry[Concern]
    text: str
    said: Evidence

    @property
    def meeting(self) -> Origin:
        return self.entry.origin

    @property
    def order(self) -> tuple[dt.date, int, int, str]:
        return self.meeting.date, self.meeting.run, self.said.line, self.text


def histories(meetings: Iterable[Entry[Meeting]], memory: Memory) -> list[list[Raising]]:
    """Each concern's raisings, oldest first. The one that came up last comes last.

    A match counts from both ends, so it makes no difference which meeting was uploaded first.
    """
    remembered = [one.origin for one in meetings if one.record != one.record.forgotten()]
    raisings: dict[str, Raising] = {}
    matches: list[tuple[str, str]] = []
    for entry in memory.unrejected(Concern, remembered):
        for number, worry in enumerate(entry.record.worries, 1):
            if worry.said:
                id = f"{entry.id}.{number}"
                raisings[id] = Raising(id, entry, worry.text, worry.said)
                matches += [(id, other) for other in worry.same_as]
    kin = {id: frozenset([id]) for id in raisings}
    for one, other in matches:
        if other in kin and other not in kin[one]:
            joined = kin[one] | kin[other]
            kin.update(dict.fromkeys(joined, joined))
    groups = (sorted((raisings[id] for id in ids), key=lambda one: one.order) for ids in set(kin.values()))
    return sorted(groups, key=lambda history: history[-1].order)


def once_a_meeting(raisings: Iterable[Raising]) -> Sequence[Raising]:
    """Oldest first."""
    latest_first = sorted(raisings, key=lambda one: one.order, reverse=True)
    return list({one.meeting.id: one for one in latest_first}.values())[::-1]


def quote(said: Evidence, limit: int = MAX_QUOTE) -> str:
    return f"“{clipped(said.quote, limit)}” — {clipped(said.speaker or 'Unknown speaker', 60)}"


def _dated(echo: Echo) -> tuple[str, str]:
    return f"{day(echo.held)} ({echo.meeting})", quote(echo.said)
