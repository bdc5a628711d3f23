"""Says what has since become of the records, lines and paragraphs that a lookup found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from agents.interfaces.documents import Excerpt
from agents.interfaces.lookup_results import Said
from agents.interfaces.memory import REPLACING, Memory
from agents.interfaces.search import Passage
from agents.records.drift import Drift
from agents.records.item import Item
from agents.records.minutes import Minutes
from agents.records.transcript import Line
from agents.reports.work import AnyEntry, known_as
from agents.text import clipped
from bot.queries.lookup.summaries import marks_of

OVERTAKEN, MAX_ITEM = 6, 80
"""The most items that are named beside a meeting's minutes, and the most characters of each."""


@dataclass(frozen=True)
class Fate:
    marks: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    """The ids of the records to read instead."""


def together(fates: Sequence[Fate]) -> Fate:
    return Fate(
        tuple(dict.fromkeys(mark for one in fates for mark in one.marks)),
        tuple(dict.fromkeys(name for one in fates for name in one.later)),
    )


class Fates:
    """Gathers in `records` each record that it is asked about, and each that a fate names."""

    def __init__(self, memory: Memory, known: Sequence[AnyEntry] = ()) -> None:
        self._memory, read = memory, {entry.id: entry for entry in known}
        self._entry = cache(lambda name: read.get(name) or memory.entry(name))
        self.records: dict[str, tuple[AnyEntry, Fate]] = {}

    def original(self, entry: AnyEntry) -> AnyEntry:
        """Return the record that this one repeats, or else itself."""
        return next(iter(self._approved(entry.targets("repeats"))), entry)

    def of_record(self, entry: AnyEntry) -> Fate:
        if entry.id not in self.records:
            later = [*self._successors(entry), *self._approved(entry.sources("closes"))]
            closures = [one.id for one in later if one.id in entry.sources("closes")]
            successors = [one.id for one in later if one.id not in closures]
            own = Fate(marks_of(entry, successors, closures), tuple(one.id for one in later))
            self.records[entry.id] = entry, own
            items = (
                self._of_item(f"{known_as(one)} “{clipped(one.record.card().text, MAX_ITEM)}”", one)
                for one in self._overtaken(entry)
            )
            self.records[entry.id] = entry, together([own, *items])
            for one in later:
                self.of_record(one)
        return self.records[entry.id][1]

    def said(self, passage: Passage, line: Line) -> Said:
        drafted = passage.drafted.get(line.n, ())
        refused = [f"{one.id}, drafted from it, was {one.fate}" for one in drafted if one.fate != "approved"]
        approved = self._approved([one.id for one in drafted])
        kept = [self.original(entry) for entry in approved]
        for entry in kept:
            self.of_record(entry)
        changed = filter(self._changed, approved)
        fate = together([self._of_item(f"{known_as(one)}, drafted from it,", one) for one in changed])
        return Said(
            line=line.n,
            speaker=line.speaker,
            start=line.start,
            text=line.text,
            from_notes=line.from_notes,
            marks=(*refused, *fate.marks),
            records=tuple(entry.id for entry in kept),
            later=fate.later,
            # Not what was set aside, as a check also does that to what is only said twice.
            turned_down=any(one.fate in ("rejected", "withdrawn") for one in drafted),
            likeness=round(passage.likeness.get(line.n, 0), 3),
        )

    def of_excerpt(self, excerpt: Excerpt) -> Fate:
        """Only the records that have been gathered so far are checked for a conflict with it."""
        document = excerpt.document
        if document.superseded_by:
            self.of_record(decision := self.original(document.superseded_by))
            return Fate((f"superseded by {decision.id}",), (decision.id,))
        if document.retired:
            return Fate(("no longer in force",))
        against = [name for name, (one, _) in self.records.items() if _stands_against(one, excerpt)]
        return Fate(tuple(f"{name} was approved in conflict with it" for name in against), tuple(against))

    def _changed(self, entry: AnyEntry) -> bool:
        """Return whether what its meeting said of it can no longer be taken as it was said."""
        if entry.state != "approved":
            return entry.state in ("rejected", "withdrawn")
        return bool(entry.provenance.editor or self.original(entry).sources("closes", *REPLACING))

    def _of_item(self, name: str, changed: AnyEntry) -> Fate:
        """Return what became of an item, as a sentence that begins with this name for it."""
        if changed.state != "approved":
            return Fate((f"{name} was {changed.state}",))
        fate = self.of_record(now := self.original(changed))
        if now.sources("closes", *REPLACING):
            return Fate((f"{name} is {fate.marks[0]}",), fate.later)
        return Fate((f"{name} was corrected before approval",), (now.id,))

    def _overtaken(self, entry: AnyEntry) -> list[AnyEntry]:
        """Return the items that the minutes' sentences rest on, and that have since changed."""
        if not isinstance(minutes := entry.record, Minutes):
            return []
        items = (one for one in self._memory.of_run(entry.origin.run) if isinstance(one.record, Item))
        return [
            one
            for one in filter(self._changed, items)
            if any(cited.rests_on([said.line for said in one.record.evidence]) for cited in minutes.cited)
        ][:OVERTAKEN]

    def _approved(self, names: Sequence[str]) -> list[AnyEntry]:
        return [entry for name in names if (entry := self._entry(name)) and entry.state == "approved"]

    def _successors(self, entry: AnyEntry) -> list[AnyEntry]:
        """Return the last in each line of replacements, as far as the viewer may follow it."""
        line, successors = {entry.id: entry}, []
        ahead = [entry]
        for one in ahead:
            later = self._approved([*one.sources(*REPLACING), *one.targets("repeats")])
            ahead += [new for new in later if new.id not in line]
            line |= {new.id: new for new in later}
            if not later and one is not entry:
                successors.append(one)
        return successors


def _stands_against(entry: AnyEntry, excerpt: Excerpt) -> bool:
    """Return whether it holds, and its approver was warned of these words. They may have moved since."""
    stands = entry.state == "approved" and not (entry.sources(*REPLACING) or entry.stale)
    cited = drift.cited if stands and (drift := entry.note(Drift)) else ()
    return any(
        one.file == excerpt.document.file and one.words.removesuffix("…") in excerpt.text for one in cited
    )
