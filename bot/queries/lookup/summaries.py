"""Turns entries into the plain data that the lookup tools return."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import select

from agents.interfaces.lookup_results import Occurrence, Related, Summary
from agents.interfaces.memory import REPLACING, Origin
from agents.interfaces.search import searchable_text, without_borrowed_words
from agents.records import Person
from agents.records.minutes import Action
from agents.records.transcript import FROM_NOTES, masked_quotes
from agents.reports.work import BUILT_ON, AnyEntry
from agents.text.credentials import masked
from bot.engine.core import Engine
from bot.queries.lookup import columns
from bot.queries.memory import ProjectMemory
from bot.store.database import batches
from bot.store.tables import RecordRow, RunRow

INVERSE = {
    "supersedes": "superseded by",
    "revises": "revised by",
    "repeats": "repeated by",
    "closes": "closed by",
    "resembles": "resembles",
    BUILT_ON: "led to",
}
"""How each relation reads from its other end."""


def summaries(
    engine: Engine, memory: ProjectMemory, project: str, entries: Sequence[AnyEntry], in_full: bool
) -> list[Summary]:
    """Return a summary of each entry, but for any that has been erased since it was read.

    Its words are masked as Slack's blocks are, since a record may be older than the rule for its credential.
    """
    ends = {end for entry in entries for link in entry.links for end in (link.source, link.target)}
    query = (
        select(RecordRow.name, columns.status, columns.priority)
        .join(RunRow)
        .where(columns.is_visible(memory.own, memory.readable))
    )
    with engine.database.read() as session:
        visible = {
            name: (status, priority)
            for names in batches(sorted(ends | {entry.id for entry in entries}))
            for name, status, priority in session.execute(query.where(RecordRow.name.in_(names)))
        }
    person = cache(lambda user: Person(name=memory.name_of(user), user=user))

    def summary(entry: AnyEntry) -> Summary:
        own, (status, priority) = memory.is_own(entry.origin), visible[entry.id]
        record = entry.record if own else without_borrowed_words(entry.record)
        approval = entry.approval if entry.state == "approved" else None
        action = record if isinstance(record, Action) else None
        links = tuple(link for link in _links(entry) if link.id in visible)
        successors = [
            one for one in (*entry.sources(*REPLACING), *entry.targets("repeats")) if one in visible
        ]
        closures = [one for one in entry.sources("closes") if one in visible]
        text = entry.origin.title if entry.id == entry.origin.id else record.card().text
        # Of another channel's meeting or task, only the title is shared.
        details = searchable_text(entry) if in_full and (own or entry.state != "given") else ""
        return Summary(
            id=entry.id,
            kind=record.kind,
            text=masked(text),
            status=status,
            project=project,
            meeting=occurrence(entry.origin),
            date=entry.date,
            approved_by=person(approval.by) if approval else None,
            approved_on=dt.datetime.fromtimestamp(approval.at, dt.UTC).date() if approval else None,
            weight=entry.weight,
            priority=priority,
            owner=action.owner if action else None,
            due=action.due if action else None,
            key=entry.placed.key if entry.placed else None,
            url=entry.placed.url if entry.placed else None,
            marks=marks_of(entry, successors, closures),
            later=(*successors, *closures),
            details=details,
            evidence=masked_quotes(record.evidence),
            links=links,
        )

    return [summary(entry) for entry in entries if entry.id in visible]


def occurrence(origin: Origin) -> Occurrence:
    return Occurrence(
        id=origin.id,
        title=masked(origin.title),
        date=origin.date,
        channel=origin.channel or "",
        run=origin.run,
        forgotten=origin.forgotten,
    )


def _links(entry: AnyEntry) -> Iterator[Related]:
    for link in entry.links:
        if link.source == entry.id:
            yield Related(relation=link.relation, id=link.target)
        else:
            yield Related(relation=INVERSE[link.relation], id=link.source)


def marks_of(entry: AnyEntry, successors: Sequence[str], closures: Sequence[str]) -> tuple[str, ...]:
    """Return what a reader must be told, given the ids that they may see of what replaced or closed it."""
    marks = ["not approved"] * (entry.state not in ("approved", "given"))
    for applies, words, ids in (
        (not entry.current, "superseded by" if entry.sources(*REPLACING) else "a repeat of", successors),
        (entry.closed, "closed by", closures),
    ):
        marks += [f"{words} {' and '.join(ids) or 'a record that cannot be shown here'}"] * applies
    marks += ["stale: what it was built on has changed"] * bool(entry.stale)
    marks += ["an edit awaits approval"] * entry.edited
    marks += [FROM_NOTES] * entry.record.rests_on_notes
    return (*marks, entry.placed.status) if entry.placed and entry.placed.status else tuple(marks)
