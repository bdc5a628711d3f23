"""Turns each thing that a lookup returns into a source, which a statement can cite."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agents.code.documents import adr_label
from agents.interfaces.lookup_results import (
    Detail,
    Document,
    Occurrence,
    Outside,
    Paragraph,
    Pull,
    Said,
    Status,
    Summary,
    Trace,
)
from agents.records import Cite, Fact
from agents.records.minutes import Minutes
from agents.records.transcript import FROM_NOTES, credited
from agents.text import clipped, clock, day

MAX_QUOTE = 240
SAID = "only said, not approved"

Standing = Literal[
    "approved",
    "outdated",
    "draft",
    "said",
    "turned down",
    "minutes",
    "outdated minutes",
    "document",
    "outdated document",
    "observed",
]
"""How far the team stands by a source. What is observed, such as an issue's status, needs no approval."""

_STANDINGS: dict[Status, Standing] = {
    "superseded": "outdated",
    "repeat": "outdated",
    "waiting": "draft",
    "only said": "said",
    "skipped": "said",
    "rejected": "turned down",
    "withdrawn": "turned down",
    "recorded": "observed",
}


@dataclass(frozen=True)
class Source:
    key: tuple[object, ...]
    """What makes it the same source when another lookup finds it."""
    standing: Standing
    cite: Cite
    marks: tuple[str, ...]
    """What a reader is told beside its link."""
    heading: str
    """What a model is told of it. The ids and names in this may be stated, and its figures may not."""
    words: str
    quoted: Fact
    """Its line in a list of sources."""
    dates: tuple[dt.date, ...] = ()
    records: tuple[str, ...] = ()
    """For a line of a meeting, the ids of the approved records that quote it."""
    later: tuple[str, ...] = ()
    """The ids of the records that have replaced, closed or corrected it."""


def cite(record: Summary) -> Cite:
    return Cite(id=record.id, label=record.key or record.id, url=record.url or record.meeting.url)


def cite_meeting(meeting: Occurrence) -> Cite:
    return Cite(id=meeting.id, label=meeting.id, url=meeting.url)


def in_brackets(marks: Sequence[str]) -> str:
    return f" ({'; '.join(dict.fromkeys(marks))})" if marks else ""


def particulars(record: Summary) -> list[str]:
    """Return its priority, owner and deadline, as far as it has them."""
    owner = record.owner.name if record.owner else None
    due = f"due {day(record.due)}" if record.due else None
    return [one for one in (record.priority, owner, due) if one]


def standing(record: Summary) -> Standing:
    usual = _STANDINGS.get(record.status, "approved")
    if usual != "approved":
        return usual
    if any(mark.startswith("stale") for mark in record.marks):
        return "outdated"
    if record.kind == Minutes.kind:
        return "outdated minutes" if set(record.marks) - {FROM_NOTES} else "minutes"
    return usual


def of_record(record: Summary) -> Source:
    names = " or ".join(filter(None, (record.key, record.id)))
    about = [record.kind, record.status, f"{record.meeting.id}, {day(record.date)}"]
    if record.approved_by:
        when = f" on {day(record.approved_on)}" if record.approved_on else ""
        about.append(f"approved by {record.approved_by.name}{when}")
    marks = (record.status,) if standing(record) == "turned down" else record.marks
    quoted = f", {day(record.date)}{in_brackets(marks)}: {clipped(record.text, MAX_QUOTE)}"
    return Source(
        (record.id,),
        standing(record),
        cite(record),
        marks,
        heading=f"{names}{in_brackets([*about, *record.marks])}",
        words=" · ".join((record.details or record.text, *particulars(record))),
        quoted=(cite(record), quoted),
        dates=tuple(filter(None, (record.date, record.approved_on, record.due))),
        later=record.later,
    )


def of_line(meeting: Occurrence, line: Said, upheld: bool) -> Source:
    """`upheld` is False if records quote the line, and none of them still stands."""
    where = f"line {line.line}" if line.start is None else clock(line.start)
    speaker = credited(line)
    said = f"“{clipped(line.text, MAX_QUOTE)}” — {speaker}, {where}"
    marks = (SAID, *[FROM_NOTES] * line.from_notes, *line.marks)
    return Source(
        (meeting.id, line.line),
        "turned down" if line.turned_down else "said" if upheld else "outdated",
        cite_meeting(meeting),
        marks,
        heading=f"{meeting.id} line {line.line}{in_brackets(line.marks)}",
        words=f"{speaker}: {line.text}",
        quoted=(cite_meeting(meeting), f", {day(meeting.date)}{in_brackets((SAID, *line.marks))}: {said}"),
        dates=(meeting.date,),
        records=line.records,
        later=line.later,
    )


def of_quotes(record: Summary) -> Iterator[Source]:
    stands = standing(record)
    for one in record.evidence:
        line = Said(
            line=one.line,
            speaker=one.speaker,
            start=one.start,
            text=one.quote,
            from_notes=one.from_notes,
            records=(record.id,) if record.approved_by else (),
            later=record.later,
            turned_down=stands == "turned down",
        )
        source = of_line(record.meeting, line, upheld=stands != "outdated")
        yield replace(
            source, key=(*source.key, record.id), heading=f"{source.heading}, quoted by {record.id}"
        )


def of_paragraph(document: Document, paragraph: Paragraph) -> Source:
    place = Cite(id=document.name, label=f"{document.name}, line {paragraph.line}", url=paragraph.url)
    names = [adr_label(document.name)] * (document.kind == "ADR") + [place.label]
    marks = (document.kind, *document.marks)
    status = [f"status: {clipped(document.status, 80)}"] if document.status else []
    return Source(
        (document.project, document.name, paragraph.line),
        "outdated document" if document.marks else "document",
        place,
        document.marks,
        heading=f"{' in '.join(names)} (the team's own {'; '.join((*marks, *status))})",
        words=" · ".join(filter(None, (paragraph.heading, paragraph.text))),
        quoted=(place, f"{in_brackets(marks)}: “{clipped(paragraph.text, MAX_QUOTE)}”"),
        later=document.later,
    )


def of_outside(one: Outside) -> Source:
    role = "assigned to" if one.kind == "issue" else "by"
    about = (one.title, one.status, one.person and f"{role} {one.person}", *map(_pull, one.pulls))
    words = " · ".join(filter(None, (*about, one.description)))
    return _observed(Cite(id=one.key, label=one.key, url=one.url), f"{one.kind}, as last seen", words)


def of_history(detail: Detail) -> Source:
    events = (
        f"{one.what} by {one.by.name if one.by else 'an agent'} on {day(one.at.date())}"
        + (f": “{one.words}”" if one.words else "")
        for one in detail.history
    )
    links = (f"{one.relation} {one.id}" for one in detail.record.links)
    source = _observed(cite(detail.record), "history and links", " · ".join((*events, *links)))
    return replace(source, dates=tuple(one.at.date() for one in detail.history))


def of_trace(trace: Trace) -> Source:
    start = next(
        (cite(one) for one in trace.records if one.id == trace.id), Cite(id=trace.id, label=trace.id)
    )
    chain = " → ".join(f"{cite(one).label} ({one.kind}, {one.status})" for one in trace.records)
    gaps = [f"Gap: {gap}" for gap in trace.gaps] or ["No gaps."]
    return _observed(start, "trace", " · ".join((chain, *map(_pull, trace.pulls), *gaps)))


def _observed(link: Cite, what: str, words: str) -> Source:
    quoted = link, f" ({what}): {clipped(words, 2 * MAX_QUOTE)}"
    return Source((link.id, what), "observed", link, (what,), f"{link.label} ({what})", words, quoted)


def _pull(pull: Pull) -> str:
    return f"pull request {pull.key} for {pull.about} is {pull.status or 'open'}"
