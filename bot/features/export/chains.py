"""Works out each chain from quote to merge as five columns of boxes, with its gaps where they fall."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import exists, select

from agents.interfaces.lookup_results import Summary
from agents.interfaces.memory import REPLACING, PullState
from agents.records import Record
from agents.records.adr import Adr
from agents.records.item import Item
from agents.records.minutes import Decision
from agents.records.plan import Plan
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.reports import lines
from agents.reports.gaps import Gap, GapKind, calls_for_work, gaps, utc_today
from agents.reports.work import ONCE_APPROVED, AnyEntry, Work, known_as, on_record
from agents.text import day
from bot.features.export.tables import attribution
from bot.queries.lookup.project_view import ProjectView
from bot.queries.reports import linked_to
from bot.service import Service
from bot.store import runs
from bot.store.database import batches
from bot.store.tables import PlaceRow, RecordRow, RunRow

Column = Literal["Said", "Approved", "Ticket or ADR", "Pull request", "Merged"]

MOST_CHAINS = 5_000
"""In one project's page. A browser is slow with many more."""
_BATCH = 500
_IS_PLACED = exists().where(PlaceRow.name == RecordRow.name)
_MISSING: dict[GapKind, Column] = {
    GapKind.NO_QUOTE: "Said",
    GapKind.NO_ADR: "Ticket or ADR",
    GapKind.NO_TICKET: "Ticket or ADR",
    GapKind.QUIET: "Ticket or ADR",
    GapKind.NO_PULL: "Pull request",
    GapKind.UNMERGED: "Pull request",
}
"""Where a gap goes that is something missing. Any other goes beside the record that it is about."""


@dataclass(frozen=True)
class Box:
    column: Column
    name: str = ""
    url: str | None = None
    tags: tuple[str, ...] = ()
    text: str = ""
    note: str = ""
    gap: GapKind | None = None


@dataclass(frozen=True)
class Chain:
    head: Summary
    boxes: tuple[Box, ...]
    progress: str

    @property
    def gaps(self) -> list[GapKind]:
        return [box.gap for box in self.boxes if box.gap]


@dataclass(frozen=True)
class Chains:
    """The chains that a viewer may see, the latest meeting's first."""

    projects: tuple[str, ...]
    chains: Sequence[Chain]
    whole: bool
    """False if older ones are left out."""


def chains_of(service: Service) -> Chains:
    found: list[Chain] = []
    whole = True
    for project in service.projects:
        ours: dict[str, Chain] = {}
        for names in batches(_beginnings(service, project), _BATCH):
            if len(ours) >= MOST_CHAINS:
                whole = False
                break
            ours |= {chain.head.id: chain for chain in _through(service, project, names)}
        found += ours.values()
    found.sort(key=lambda one: (-one.head.meeting.date.toordinal(), -one.head.meeting.run, one.head.kind))
    return Chains(project_titles(service), found, whole)


def project_titles(service: Service) -> tuple[str, ...]:
    """Return what people call the viewer's projects. A lone channel's goes by its name, and not its id."""
    names = service.channel_names([one.name for one in service.projects if one.name in one.own])
    return tuple(f"#{names[one.name]}" if one.name in names else one.name for one in service.projects)


def _beginnings(service: Service, project: ProjectView) -> Sequence[str]:
    """Return the ids of the records that may begin a chain, the latest meeting's first."""
    kinds = [kind.kind for kind in ONCE_APPROVED if kind is not Plan]
    query = select(RecordRow.name).join(RunRow).where(runs.held_in(project.readable))
    query = query.where(RecordRow.kind.in_(kinds), RecordRow.reviews.any(verdict="approved") | _IS_PLACED)
    with service.engine.database.read() as session:
        return session.scalars(query.order_by(RunRow.held.desc(), RunRow.id.desc(), RecordRow.id)).all()


def _through(service: Service, project: ProjectView, names: Sequence[str]) -> Iterator[Chain]:
    """Yield the chains that these records are in, and any that those are linked to."""
    with service.engine.database.read() as session:
        linked = list(linked_to(session, names))
    read = on_record(
        [one for some in batches(linked) for one in project.memory.find(RecordRow.name.in_(some))]
    )
    summaries = {one.id: one for one in project.summaries(read.all(Record))}
    # One that was erased meanwhile has no summary.
    entries = {entry.id: entry for entry in read.all(Record) if entry.id in summaries}
    work = Work(entries.values())
    found = gaps(work, project.project.has, utc_today())
    for name, lacking in lines.chains(work, found, always=(Requirement, Decision)).items():
        head = entries[name]
        boxes = [*_boxes(work, head, summaries)]
        boxes += (Box(_column_of(gap, entries), text=gap.text, gap=gap.kind) for gap in lacking)
        yield Chain(summaries[name], tuple(boxes), _progress(work, head))


def _boxes(work: Work, head: AnyEntry, summaries: Mapping[str, Summary]) -> Iterator[Box]:
    # A ticket or an ADR begins a chain if what it was made for no longer stands.
    sources = (one for one in work.sources_of(head) if isinstance(one.record, Item))
    first = head if isinstance(head.record, Item) else next(sources, head)
    for entry in (first, *work.repeats(first)[-1:]):
        again = f", again on {day(entry.origin.date)}" * (entry is not first)
        for said in summaries[entry.id].evidence[:1]:
            yield Box("Said", text=f"“{said.quote}”", note=attribution(said) + again)
    if first is not head:
        yield _box(first, summaries[first.id])
    for entry in (head, *work.made_from(head, Adr), *work.made_from(head, Ticket)):
        yield _box(entry, summaries[entry.id])
    pulls = work.pulls(head)
    for plan in () if pulls else work.plans(head)[-1:]:
        yield Box("Pull request", plan.id, tags=("planned",), text=summaries[plan.id].text)
    titles = {known_as(one): summaries[one.id].text for one in work.shipped_pulls(head)}
    for pull in pulls:
        yield from _pull_boxes(pull, titles.get(pull.key, ""))


def _box(entry: AnyEntry, record: Summary) -> Box:
    status = (entry.placed and entry.placed.status) or record.status
    replaced = (f"{link.relation} {link.id}" for link in record.links if link.relation in REPLACING)
    tags = tuple(filter(None, (record.priority, status if status != "in force" else None, *replaced)))
    column, by, on = _column_of_record(entry), record.approved_by, record.approved_on
    note = f"Approved by {by.name}, {day(on)}" if by and on and column == "Approved" else ""
    return Box(column, known_as(entry), record.url, tags, record.text, note)


def _pull_boxes(pull: PullState, title: str) -> Iterator[Box]:
    tags = ("for an earlier wording",) * pull.stale
    yield Box("Pull request", pull.key, pull.url, (pull.status or "open",) * (not pull.merged) + tags, title)
    if pull.merged:
        on = day(dt.datetime.fromtimestamp(pull.ended_at, dt.UTC).date()) if pull.ended_at else ""
        yield Box("Merged", "Merged", tags=tags, note=on)


def _column_of(gap: Gap, entries: Mapping[str, AnyEntry]) -> Column:
    return _MISSING.get(gap.kind) or _column_of_record(entries[gap.about])


def _column_of_record(entry: AnyEntry) -> Column:
    if isinstance(entry.record, PullRequest):
        return "Pull request"
    return "Ticket or ADR" if isinstance(entry.record, Ticket | Adr) else "Approved"


def _progress(work: Work, head: AnyEntry) -> str:
    """Return the stage as the project's reports name it, but with none for what calls for no work."""
    stage = lines.stage_of(work, head)
    return "" if stage == "not started" and not calls_for_work(head.record) else stage
