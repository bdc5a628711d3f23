"""The meetings in which each of a coach's concerns has been raised."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agents.interfaces.memory import Entry, Memory, Origin
from agents.records.concerns import Concern
from agents.records.meeting import Meeting
from agents.records.transcript import Evidence


@dataclass(frozen=True)
class Occurrence:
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


def histories(meetings: Iterable[Entry[Meeting]], memory: Memory) -> list[list[Occurrence]]:
    """Return each concern's occurrences, oldest first.

    The one that came up last comes last. A match counts from both ends, so it makes no difference which
    meeting was uploaded first.
    """
    remembered = [one.origin for one in meetings if one.record != one.record.forgotten()]
    occurrences: dict[str, Occurrence] = {}
    matches: list[tuple[str, str]] = []
    for entry in memory.unrejected(Concern, remembered):
        for number, worry in enumerate(entry.record.worries, 1):
            if worry.said:
                id = f"{entry.id}.{number}"
                occurrences[id] = Occurrence(id, entry, worry.text, worry.said)
                matches += [(id, other) for other in worry.same_as]
    groups_by_id = {id: frozenset([id]) for id in occurrences}
    for one, other in matches:
        if other in groups_by_id and other not in groups_by_id[one]:
            joined = groups_by_id[one] | groups_by_id[other]
            groups_by_id.update(dict.fromkeys(joined, joined))
    groups = (
        sorted((occurrences[id] for id in ids), key=lambda one: one.order)
        for ids in set(groups_by_id.values())
    )
    return sorted(groups, key=lambda history: history[-1].order)


def once_a_meeting(occurrences: Iterable[Occurrence]) -> Sequence[Occurrence]:
    """Return one occurrence for each meeting, oldest first."""
    latest_first = sorted(occurrences, key=lambda one: one.order, reverse=True)
    return list({one.meeting.id: one for one in latest_first}.values())[::-1]
