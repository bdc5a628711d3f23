"""Numbers a search's results for a model to cite, and says what has since become of each."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from agents.code.documents import adr_label
from agents.interfaces.documents import Excerpt
from agents.interfaces.memory import REPLACING, Memory, Origin
from agents.interfaces.search import Found, Passage, searchable_text
from agents.records.drift import Drift
from agents.records.item import Item
from agents.records.minutes import Minutes
from agents.records.transcript import Line
from agents.reports.work import AnyEntry, known_as
from agents.text import clipped, day
from agents.text.markdown import flat

SAID = "only said, not approved"
CORRECTED = "was corrected before approval"
OVERTAKEN, MAX_ITEM = 6, 80
"""The most items that are named beside a meeting's minutes, and the most characters of each."""


@dataclass(frozen=True)
class RecordSource:
    entry: AnyEntry
    marks: tuple[str, ...]
    stands: bool
    later_ids: tuple[str, ...]
    """The records that now stand in its place, or that closed it."""
    approver: str | None
    overtaken: tuple[str, ...] = ()
    """For minutes, the items in them that were since turned down, corrected, replaced or closed."""

    @property
    def origin(self) -> Origin:
        return self.entry.origin

    @property
    def date(self) -> dt.date:
        return self.entry.date

    @property
    def words(self) -> str:
        return searchable_text(self.entry)

    @property
    def heading(self) -> str:
        names = " or ".join(dict.fromkeys((known_as(self.entry), self.entry.id)))
        approval = [f"approved by {self.approver}"] if self.approver else []
        when = f"done on {day(self.date)}" if self.entry.done_on else f"{self.origin.id}, {day(self.date)}"
        about = (self.entry.record.kind, when, *approval, *self.marks)
        return f"{names} ({'; '.join(about)})"


@dataclass(frozen=True)
class LineSource:
    origin: Origin
    line: Line
    marks: tuple[str, ...]
    turned_down: bool
    """Whether a person rejected or withdrew what was drafted from it.

    A check also sets aside what is only said twice.
    """
    records: tuple[RecordSource, ...]
    """The approved records that quote it."""
    likeness: float
    later_ids: tuple[str, ...]

    @property
    def date(self) -> dt.date:
        return self.origin.date

    @property
    def words(self) -> str:
        return self.line.text

    @property
    def heading(self) -> str:
        fates = f" ({'; '.join(self.marks[1:])})" if self.marks[1:] else ""
        return f"{self.line.speaker or '?'}{fates}"


@dataclass(frozen=True)
class DocumentSource:
    excerpt: Excerpt
    fates: tuple[str, ...]
    """Why it may no longer hold."""
    later_ids: tuple[str, ...]
    """The records that supersede it, or were approved although they conflict with it."""

    @property
    def stands(self) -> bool:
        return not self.fates

    @property
    def marks(self) -> tuple[str, ...]:
        return self.excerpt.document.kind, *self.fates

    @property
    def words(self) -> str:
        return " · ".join(filter(None, (self.excerpt.heading, self.excerpt.text)))

    @property
    def heading(self) -> str:
        document = self.excerpt.document
        names = [adr_label(document.path)] * (document.kind == "ADR") + [self.excerpt.cite.label]
        status = [f"status: {clipped(document.status, MAX_ITEM)}"] if document.status else []
        return f"{' in '.join(names)} (the team's own {'; '.join((*self.marks, *status))})"


Source = RecordSource | LineSource | DocumentSource


class Sources:
    def __init__(self, found: Found, memory: Memory) -> None:
        self._memory, known = memory, {entry.id: entry for entry in found.records}
        self._entry = cache(lambda name: known.get(name) or memory.entry(name))
        self.records: dict[str, RecordSource] = {}
        self.hits = list({(one := self._add(entry)).entry.id: one for entry in found.records}.values())
        """The records that matched, without those that were brought in beside them."""
        self.passages = [[self._spoken(one, line) for line in one.lines] for one in found.passages]
        lines = {(one.origin.date, one.origin.run, one.line.n): one for said in self.passages for one in said}
        self.excerpts = [[self._written(one) for one in some] for some in found.excerpts]
        written = {
            (one.excerpt.document.name, one.excerpt.line): one for some in self.excerpts for one in some
        }
        self.all: list[Source] = [
            *self.records.values(),
            *(written[key] for key in sorted(written)),
            *(lines[key] for key in sorted(lines)),
        ]

    def cited(self, numbers: Sequence[int]) -> list[Source]:
        return [self.all[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self.all)]

    @property
    def ids(self) -> tuple[str, ...]:
        meetings = (one.origin.id for one in self.all if isinstance(one, LineSource))
        items = (name for one in self.records.values() for name in one.overtaken)
        return tuple(dict.fromkeys((*self.records, *items, *meetings)))

    def numbered(self) -> dict[str, str]:
        records: list[str] = []
        said: list[str] = []
        last: LineSource | None = None
        for number, source in enumerate(self.all, 1):
            row = f"[{number}] {flat(source.heading)}: {flat(source.words)}"
            if not isinstance(source, LineSource):
                records.append(row)
                continue
            if not last or last.origin != source.origin:
                meeting = source.origin
                said.append(flat(f"Meeting {meeting.id}, {day(meeting.date)}: {meeting.title}"))
            elif last.line.n + 1 != source.line.n:
                said.append("...")
            said.append(row)
            last = source
        return {"records": "\n".join(records), "said": "\n".join(said)}

    def _add(self, entry: AnyEntry) -> RecordSource:
        """Add a record as a source, with whatever has replaced or closed it.

        A repeat gives way to the record that it repeats.
        """
        entry = self._original(entry)
        if entry.id in self.records:
            return self.records[entry.id]
        successors, closures = self._successors(entry), self._approved(entry.sources("closes"))
        stands = not (entry.sources(*REPLACING) or entry.stale)
        items = self._overtaken(entry)
        fates = [(f"{known_as(one)} “{clipped(_text(one), MAX_ITEM)}”", *self._fate(one)) for one in items]
        self.records[entry.id] = source = RecordSource(
            entry,
            (*_marks(entry, successors, closures), *(f"{item} {fate}" for item, fate, _ in fates)),
            stands,
            (*(one.id for one in (*successors, *closures)), *(name for *_, names in fates for name in names)),
            self._memory.name_of(entry.approval.by) if entry.approval else None,
            tuple(one.id for one in items),
        )
        for one in (*successors, *closures):
            self._add(one)
        return source

    def _original(self, entry: AnyEntry) -> AnyEntry:
        return next(iter(self._approved(entry.targets("repeats"))), entry)

    def _changed(self, entry: AnyEntry) -> bool:
        """Return whether what its meeting said of it can no longer be taken as it was said."""
        if entry.state != "approved":
            return entry.state in ("rejected", "withdrawn")
        return bool(entry.provenance.editor or self._original(entry).sources("closes", *REPLACING))

    def _fate(self, changed: AnyEntry) -> tuple[str, tuple[str, ...]]:
        """Return what became of it, and the records to read instead."""
        if changed.state != "approved":
            return f"was {changed.state}", ()
        now = self._add(changed)
        if now.entry.sources("closes", *REPLACING):
            return f"is {now.marks[0]}", now.later_ids
        return CORRECTED, (now.entry.id,)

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
        """Return the last in each line of replacements, as far as this channel may follow it."""
        line, successors = {entry.id: entry}, []
        ahead = [entry]
        for one in ahead:
            later = self._approved([*one.sources(*REPLACING), *one.targets("repeats")])
            ahead += [new for new in later if new.id not in line]
            line |= {new.id: new for new in later}
            if not later and one is not entry:
                successors.append(one)
        return successors

    def _written(self, excerpt: Excerpt) -> DocumentSource:
        document = excerpt.document
        if document.superseded_by:
            decision = self._add(document.superseded_by).entry
            return DocumentSource(excerpt, (f"superseded by {decision.id}",), (decision.id,))
        if document.retired:
            return DocumentSource(excerpt, ("no longer in force",), ())
        against = [
            one.entry.id for one in self.records.values() if one.stands and _conflicts(one.entry, excerpt)
        ]
        fates = tuple(f"{name} was approved in conflict with it" for name in against)
        return DocumentSource(excerpt, fates, tuple(against))

    def _spoken(self, passage: Passage, line: Line) -> LineSource:
        drafted = passage.drafted.get(line.n, ())
        refused = [f"{one.id}, drafted from it, was {one.fate}" for one in drafted if one.fate != "approved"]
        approved = self._approved([one.id for one in drafted])
        kept = [self._add(entry) for entry in approved]
        fates = [(known_as(entry), *self._fate(entry)) for entry in approved if self._changed(entry)]
        later = [f"{name}, drafted from it, {fate}" for name, fate, _ in fates]
        turned_down = any(one.fate in ("rejected", "withdrawn") for one in drafted)
        later_ids = tuple(name for *_, names in fates for name in names)
        marks, likeness = (SAID, *refused, *later), passage.likeness.get(line.n, 0)
        return LineSource(passage.origin, line, marks, turned_down, tuple(kept), likeness, later_ids)


def _conflicts(entry: AnyEntry, excerpt: Excerpt) -> bool:
    """Return whether its approver was warned of these words. They may have moved to another line since."""
    cited = drift.cited if (drift := entry.note(Drift)) else ()
    return any(
        one.file == excerpt.document.file and one.words.removesuffix("…") in excerpt.text for one in cited
    )


def _text(item: AnyEntry) -> str:
    return item.record.card().text


def _marks(entry: AnyEntry, successors: Sequence[AnyEntry], closures: Sequence[AnyEntry]) -> Iterator[str]:
    for word, relations, by in (("superseded", REPLACING, successors), ("closed", ("closes",), closures)):
        if entry.sources(*relations):
            yield f"{word} by {' and '.join(map(known_as, by)) or 'a record that this channel cannot see'}"
    if entry.stale:
        yield "stale: what it was built on has changed"
    if entry.edited:
        yield "an edit awaits approval"
    if entry.state != "approved":
        yield "not approved"
    if entry.placed and entry.placed.status:
        yield entry.placed.status
