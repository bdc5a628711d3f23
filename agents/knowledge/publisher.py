"""Turns a meeting's approved records into files."""

from collections.abc import Sequence
from dataclasses import replace

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.archive import Archive
from agents.interfaces.memory import Entry, Memory, named_outside_slack
from agents.knowledge.page_reader import KINDS
from agents.knowledge.pages import DEPRECATED, render, without_credentials
from agents.knowledge.restatements import Correction, without_restatements
from agents.records import Card, Record
from agents.records.adr import Adr
from agents.records.item import Item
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
    approved_items = [one for one in entries if isinstance(one.record, Item) and one.state == "approved"]
    waiting = any(one.state == "draft" and isinstance(one.record, _GATED) for one in entries)
    minutes = _the_minutes(entries)
    # Once out, minutes don't go again because an item is added.
    if waiting and not any(isinstance(one.record, Minutes) and one.id in written for one in entries):
        minutes = None
    current = [
        without_credentials(_as_published(one, entries, ctx))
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
            items=approved_items if is_minutes else (),
            repeats=[others[name] for name in entry.sources("repeats") if name in others],
            paths=paths | {name: path for name, path in linked.items() if path},
        )
        headline = "the minutes" if is_minutes else clipped(entry.record.card().text, 100)
        return File(
            id=entry.id,
            path=paths[entry.id],
            text=text,
            headline=headline,
            approver=approver,
            held=entry in held,
        )

    return tuple(map(file, (*current, *held)))


def _the_minutes(entries: Sequence[Entry[Record]]) -> Entry[Record] | None:
    """Return the minutes that were approved last.

    A meeting has one file of them, but an edit that comes back from git is a new record.
    """
    approved = [one for one in entries if isinstance(one.record, Minutes) and _has_a_file(one)]
    return max(approved, key=lambda one: one.approval.at if one.approval else 0, default=None)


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


def _as_published(entry: Entry[Record], entries: Sequence[Entry[Record]], ctx: Context) -> Entry[Record]:
    if not isinstance(minutes := entry.record, Minutes):
        return entry
    # Pressing Done says nothing that the minutes could restate.
    items = [
        e
        for e in entries
        if isinstance(e.record, Item) or (isinstance(e.record, Closure) and e.provenance.agent)
    ]
    kept, aside = [one for one in items if one.state == "approved"], ctx.run.set_aside
    if named_outside_slack(entry.provenance.editor or ""):
        # These words are people's own, and already in git.
        dropped, aside = [one for one in items if one.state == "withdrawn"], ()
    elif ctx.run.subject == ctx.run.subject.forgotten():
        # What was rejected has been erased, so there is no telling which sentences restate it.
        return replace(entry, record=minutes.model_copy(update={"summary": "", "points": ()}))
    else:
        undecided = [one for one in items if one.state == "draft" and isinstance(one.record, _GATED)]
        dropped = [*undecided, *(one for one in items if one.state in ("rejected", "withdrawn"))]
    # An edit that came back from git as a draft was never part of the meeting.
    said = [
        one for one in dropped if one.provenance.agent or not named_outside_slack(one.provenance.editor or "")
    ]
    unedited = {one.id: ctx.run.earlier(one.ref) if one.provenance.editor else () for one in (*said, *kept)}
    unapproved = [*aside, *(record for one in said for record in (one.record, *unedited[one.id]))]
    corrections = [Correction(_said(was), _said(one.record)) for one in kept for was in unedited[one.id]]
    published = without_restatements(
        minutes,
        [_said(record).text for record in unapproved],
        [_said(one.record).text for one in kept],
        corrections,
    )
    return replace(entry, record=published)


def _said(record: Record) -> Card:
    """Return the card of what the meeting said, without a Close card's own lead, "ACT-001 is done"."""
    return Card(record.text) if isinstance(record, Closure) else record.card()


publisher = Publisher()
