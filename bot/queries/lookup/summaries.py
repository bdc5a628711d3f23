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
from agents.reports.work import BUILT_ON, AnyEntry
from bot.engine.core import Engine
from bot.queries.lookup import columns
from bot.queries.memory import ProjectMemory
from bot.store.database import batches
from bot.store.tables import RecordRow, RunRow

NOT_APPROVED = "not approved"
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
    """Return a summary of each entry, but for any that has been erased since it was read."""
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
        text = entry.origin.title if entry.id == entry.origin.id else record.card().text
        # Of another channel's meeting or task, only the title is shared.
        details = searchable_text(entry) if in_full and (own or entry.state != "given") else ""
        return Summary(
            id=entry.id,
            kind=record.kind,
            text=text,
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
            marks=tuple(_marks(entry, links)),
            later=tuple(link.id for link in links if link.id in entry.sources("closes", *REPLACING)),
            details=details,
            evidence=record.evidence,
            links=links,
        )

    return [summary(entry) for entry in entries if entry.id in visible]


def occurrence(origin: Origin) -> Occurrence:
    return Occurrence(
        id=origin.id,
        title=origin.title,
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


def _marks(entry: AnyEntry, links: Sequence[Related]) -> Iterator[str]:
    if entry.state not in ("approved", "given"):
        yield NOT_APPROVED
    for words, ids in (
        ("superseded by", entry.sources(*REPLACING)),
        ("repeats", entry.targets("repeats")),
        ("closed by", entry.sources("closes")),
    ):
        if ids:
            seen = [link.id for link in links if link.id in ids]
            yield f"{words} {' and '.join(dict.fromkeys(seen)) or 'a record that cannot be shown here'}"
    if entry.stale:
        yield "stale: what it was built on has changed"
    if entry.edited:
        yield "an edit awaits approval"
    if entry.placed and entry.placed.status:
        yield entry.placed.status
