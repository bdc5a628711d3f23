"""The meetings in which each of a coach's concerns has been raised."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agents.interfaces.memory import Entry, Memory, Origin
from agents.records.concerns import Concern
from agents.records.meeting import Meeting
from agents.records.transcript import Evidence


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
