"""Turns a meeting's approved records into files."""

from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.archive import Archive
from agents.interfaces.memory import Entry, Memory
from agents.knowledge.approved_minutes import approved_minutes, minuted
from agents.knowledge.page_reader import KINDS
from agents.knowledge.pages import DEPRECATED, render, without_credentials
from agents.records import Record
from agents.records.adr import Adr
from agents.records.meeting import Meeting
from agents.records.minutes import Action, Closure, Decision, Minutes
from agents.records.publication import File, Publication
from agents.records.requirement import Requirement
from agents.text import clipped

MOST_TROUBLES = 5

_GATED = (Requirement, Decision, Action, Closure)


class Publisher(Agent[Meeting, Publication]):
    name = "publisher"
    group = "knowledge"
    title = "Records in git"
    produces = (Publication,)

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Publication]:
        archive, here = ctx.use(Archive), ctx.run.origin
        entries, written = ctx.use(Memory).of_run(here.run), archive.written(here.run)
        files = _files(entries, ctx, archive, written)
        if not (files or written or any(isinstance(one.record, Publication) for one in entries)):
            raise NothingToDo
        comparison = archive.compare(here.run, files)
        publication = Publication(
            run=here.run,
            meeting=here.id,
            date=here.date,
            files=files,
            repository=archive.repository,
            comparison=comparison,
            thread=ctx.run.thread_url() if comparison else None,
            private_to=archive.private_to,
            instead_of=archive.instead_of,
            is_masked=True,
            warnings=comparison.troubles[:MOST_TROUBLES] if comparison else (),
        )
        return [publication]

    run_offline = run


def _files(
    entries: Sequence[Entry[Record]], ctx: Context, archive: Archive, written: dict[str, str]
) -> tuple[File, ...]:
    memory = ctx.use(Memory)
    drafts = (one for one in entries if one.state == "draft" and isinstance(one.record, _GATED))
    waiting = any(one.weight == "key" for one in drafts)
    minutes = approved_minutes(entries)
    # Once out, minutes don't go again because an item is added.
    if waiting and not any(isinstance(one.record, Minutes) and one.id in written for one in entries):
        minutes = None
    current = [
        without_credentials(one)
        for one in entries
        if _has_a_file(one) and not one.stale and (one is minutes or not isinstance(one.record, Minutes))
    ]
    held = [
        one
        for one in entries
        if isinstance(one.record, Adr) and one.id in written and (one.state == "withdrawn" or one.stale)
    ]
    paths = written | archive.place(current)
    paths = {one.id: paths[one.id] for one in (*current, *held)}

    def file(entry: Entry[Record]) -> File:
        names = [name for link in entry.links for name in (link.source, link.target) if name not in paths]
        others = {name: other for name in names if (other := memory.entry(name))}
        linked = {name: archive.path_of(other) for name, other in others.items() if _has_a_file(other)}
        approver = memory.name_of(entry.approval.by) if entry.approval else None
        is_minutes = isinstance(entry.record, Minutes)
        text = render(
            entry,
            approver=approver,
            status=DEPRECATED if _has_lost_its_decision(entry, memory) else None,
            items=minuted(entries) if is_minutes else (),
            repeats=[others[name] for name in entry.sources("repeats") if name in others],
            paths=paths | {name: path for name, path in linked.items() if path},
            repository=archive.repository,
        )
        superseded = entry.record.supersedes if isinstance(entry.record, Adr) else ()
        headline = "the minutes" if is_minutes else clipped(entry.record.card().text, 100)
        return File(
            id=entry.id,
            path=paths[entry.id],
            text=text,
            headline=headline,
            approver=approver,
            held=entry in held,
            supersedes=tuple(adr.path for adr in superseded if adr.repository == archive.repository),
        )

    return tuple(map(file, (*current, *held)))


def _has_a_file(entry: Entry[Record]) -> bool:
    if isinstance(entry.record, Minutes) and not entry.current:
        return False
    return isinstance(entry.record, KINDS) and entry.state == "approved" and not entry.targets("repeats")


def _has_lost_its_decision(entry: Entry[Record], memory: Memory) -> bool:
    """Return whether an ADR's decision is gone.

    If that is only revised, and still architectural, the ADR is going to be drafted again.
    """
    if not (entry.stale and entry.current):
        return False
    source = memory.entry(entry.stale)
    if not (source and source.state == "approved" and source.current):
        return True
    return isinstance(source.record, Decision) and not source.record.architectural


publisher = Publisher()
