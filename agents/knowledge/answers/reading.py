"""All that one answer has read: the lookups' results, numbered as sources for a model to cite."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pydantic import BaseModel

from agents.interfaces.lookup import Lookup
from agents.interfaces.lookup_results import (
    Detail,
    Listing,
    Matches,
    Occurrence,
    Passage,
    Summary,
    Trace,
    Waiting,
)
from agents.knowledge.answers import sources
from agents.knowledge.answers.sources import Source
from agents.text import clipped, counted, day
from agents.text.markdown import flat
from agents.tools import Misuse

BEHIND = "Some records or meetings are not yet indexed, and may have been missed. Ask again later."


class Reading:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self.several_projects = len(lookup.projects) > 1
        self.ids: set[str] = set()
        """The records and meetings whose words have been read. Forgetting one erases the answer."""
        self.caveats: list[str] = []
        """Why a search may have missed something."""
        self.texts: list[str] = []
        """All the words that a model has been given."""
        self.records: dict[str, Summary] = {}
        self._sources: dict[tuple[object, ...], Source] = {}

    def add(self, result: BaseModel) -> str:
        """Number the sources in a lookup's result, and return it as a model reads it."""
        self.texts.append("\n".join(self._rows(result)) or "Nothing was found.")
        return self.texts[-1]

    @contextmanager
    def noting_refusals(self) -> Iterator[None]:
        """Count a tool's refusal as read, so that a model may pass on the ids and figures in it."""
        try:
            yield
        except Misuse as refusal:
            self.texts.append(str(refusal))
            raise

    def cited(self, numbers: Iterable[int]) -> list[Source]:
        numbered = dict(enumerate(self._sources.values(), 1))
        return [numbered[n] for n in dict.fromkeys(numbers) if n in numbered]

    def source(self, *key: object) -> Source:
        return self._sources[key]

    def since(self, shown: Sequence[Source]) -> list[Source]:
        """Return the records that have replaced, closed or corrected these sources, unless among them."""
        there = {one.cite.id for one in shown}
        names = dict.fromkeys(name for one in shown for name in one.later if name not in there)
        return [self.source(name) for name in names if name in self.records]

    def _rows(self, result: BaseModel) -> Iterator[str]:
        match result:
            case Matches():
                yield from self._matches(result)
            case Listing():
                yield f"{flat(result.title)}: {result.total} in all, page {result.page} of {result.pages}"
                yield from map(self._record, result.records)
            case Detail():
                yield from map(self._record, (result.record, *result.related))
                yield from map(self._numbered, sources.of_quotes(result.record))
                yield self._numbered(sources.of_history(result))
            case Trace():
                yield from map(self._record, result.records)
                yield self._numbered(sources.of_trace(result))
            case Passage():
                yield from self._passage(result)
            case Waiting():
                yield from self._rows(result.actions)
                for one in result.to_decide:
                    yield f"{counted(one.count, 'card')} to decide in {self._meeting(one.meeting)}"
                    yield from map(self._record, one.records)

    def _matches(self, found: Matches) -> Iterator[str]:
        if found.exact_only:
            self.caveats.append(f"Only exact terms were searched. {clipped(found.exact_only, 400)}")
        if found.behind:
            self.caveats.append(BEHIND)
        yield from map(self._record, (*found.records, *found.related))
        for document in found.documents:
            for paragraph in sorted(document.paragraphs, key=lambda one: one.line):
                yield self._numbered(sources.of_paragraph(document, paragraph), document.project)
        for one in found.outside:
            yield self._numbered(sources.of_outside(one), one.project)
        for passage in _by_meeting(found.passages):
            yield from self._passage(passage)

    def _record(self, record: Summary) -> str:
        # Lookups differ in how much they say of a record, and a statement may rest on the fullest.
        seen = (record, self.records.get(record.id, record))
        self.records[record.id] = max(seen, key=lambda one: (bool(one.details), len(one.marks)))
        if record.id != record.meeting.id:
            self.ids.add(record.id)
        source = sources.of_record(self.records[record.id])
        # The marks of outdated minutes quote items, which go when their meeting is forgotten.
        if record.id == record.meeting.id or source.standing == "outdated minutes":
            self._meeting(record.meeting)
        return self._numbered(source, record.project)

    def _passage(self, passage: Passage) -> Iterator[str]:
        project = f", in {passage.project}" if self.several_projects else ""
        yield f"Said in {self._meeting(passage.meeting)}{project}"
        for line in passage.lines:
            behind = [sources.standing(self.records[name]) for name in line.records if name in self.records]
            upheld = not behind or "approved" in behind
            yield self._numbered(sources.of_line(passage.meeting, line, upheld))

    def _meeting(self, meeting: Occurrence) -> str:
        if not meeting.forgotten:
            self.ids.add(meeting.id)
        return f"{meeting.id}, {day(meeting.date)}: {flat(meeting.title)}"

    def _numbered(self, source: Source, project: str = "") -> str:
        if project and self.several_projects:
            source = replace(source, heading=f"{source.heading} in project {project}")
        self._sources[source.key] = source
        return f"[{list(self._sources).index(source.key) + 1}] {flat(source.heading)}: {flat(source.words)}"


def _by_meeting(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Join each meeting's passages, which may overlap, so that its lines come once and in order."""
    for name, passage in {one.meeting.id: one for one in passages}.items():
        lines = {line.line: line for one in passages if one.meeting.id == name for line in one.lines}
        yield passage.model_copy(update={"lines": tuple(lines[n] for n in sorted(lines))})
