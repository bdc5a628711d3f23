"""The answers that need no model: `mine`, `open`, `status`, an id, and a question's closest matches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agents.interfaces.lookup import GetRecord, ListRecords, LookUp
from agents.interfaces.lookup_results import Detail, Matches, Said
from agents.knowledge.answers import lists, sources
from agents.knowledge.answers.reading import Reading
from agents.knowledge.answers.statements import ID
from agents.records import Fact, Section
from agents.text import day, terms
from agents.tools import Misuse

RECORD_HITS, PASSAGE_HITS = 5, 3
MAX_TEXT = 1000

STATUS = (
    ListRecords(status="waiting"),
    ListRecords(kind="action", status="open"),
    ListRecords(kind="action", status="overdue"),
    ListRecords(kind="question", status="open"),
    ListRecords(kind="ticket", status="open"),
    ListRecords(kind="decision", status="in force"),
    ListRecords(kind="requirement", status="in force"),
)


@dataclass(frozen=True)
class Body:
    """What an answer says."""

    lead: str = ""
    sections: Sequence[Section] = ()
    sources: Sequence[Fact] = ()
    warnings: Sequence[str] = ()
    asks_back: bool = False


def section(title: str, facts: Iterable[Fact]) -> list[Section]:
    """Return the section, unless it would be empty."""
    return [Section(title=title, facts=unique)] if (unique := tuple(dict.fromkeys(facts))) else []


def keyword_in(question: str) -> str | None:
    """Return `mine`, `open`, `status` or an id, if that is all that the message says."""
    word = question.strip(" ?.!`").lower()
    return word if word in ("mine", "open", "status") or re.fullmatch(ID, word) else None


def to_keyword(reading: Reading, question: str) -> Body | None:
    """Answer a message that is only a keyword. Return None for any other."""
    match word := keyword_in(question):
        case "mine":
            return Body(sections=lists.waiting(reading))
        case "open":
            return Body(sections=lists.with_minor(reading, ListRecords(status="open")))
        case "status":
            return Body(sections=[lists.counts(reading, STATUS)])
    return _named(reading, word.upper()) if word else None


def closest(reading: Reading, found: Matches, question: str) -> list[Section]:
    reading.add(found)
    records = [reading.source(one.id) for one in found.records[:RECORD_HITS]]
    written = [sources.of_paragraph(one, one.paragraphs[0]) for one in found.documents if one.paragraphs]
    lines = [
        reading.source(one.meeting.id, _best_line(one.lines, question).line)
        for one in found.passages[:PASSAGE_HITS]
    ]
    parts = {
        "Records": records,
        "In documents": written[:PASSAGE_HITS],
        "Issues and pull requests": [sources.of_outside(one) for one in found.outside],
        "In meetings": lines,
    }
    parts["Since then"] = reading.since([one for some in parts.values() for one in some])
    return [one for title, some in parts.items() for one in section(title, (each.quoted for each in some))]


def _named(reading: Reading, name: str) -> Body:
    try:
        return _record(reading, reading.lookup.get_record(GetRecord(id=name)))
    except Misuse as no_record:
        try:
            sections = closest(reading, reading.lookup.look_up(LookUp(name=name)), name)
        except Misuse:
            sections = []
        return Body("" if sections else str(no_record), sections)


def _record(reading: Reading, detail: Detail) -> Body:
    reading.add(detail)
    record = detail.record
    title = f"{record.kind[0].upper()}{record.kind[1:]}, {record.status}"
    if record.approved_by and record.approved_on:
        title += f", approved by {record.approved_by.name} on {day(record.approved_on)}"
    relations = {one.id: one.relation for one in record.links}
    linked = ((f"{relations.get(one.id, 'see')} ", *lists.line(one, False)) for one in detail.related)
    sections = [
        *section(title, [lists.line(record, reading.several_projects, MAX_TEXT)]),
        *section("Linked", linked),
    ]
    if record.id == record.meeting.id:
        sections.append(lists.listed(reading, ListRecords(meeting=record.id)))
    history = [sources.of_history(detail)] if detail.history else []
    return Body("", sections, [one.quoted for one in (*sources.of_quotes(record), *history)])


def _best_line(lines: Sequence[Said], question: str) -> Said:
    """Return the line that has the most of the question in it, or else the nearest in meaning."""
    asked, phrases = set(terms.asked_for(question)), terms.quoted(question)

    def match(one: Said) -> tuple[float, ...]:
        shared = asked & terms.found_by(one.text)
        whole = sum(phrase in terms.folded(one.text) for phrase in phrases)
        return whole, sum(map(terms.is_code, shared)), one.likeness + len(shared) / 10

    return max(lines, key=match)
