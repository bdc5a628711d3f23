"""Searches one project, reads its meetings' lines, and looks up what it has outside."""

from collections.abc import Sequence

from agents.interfaces import search as found
from agents.interfaces.activity import TeamPull
from agents.interfaces.documents import Excerpt
from agents.interfaces.lookup_results import (
    Document,
    Matches,
    Outside,
    Paragraph,
    Passage,
    Pull,
    Summary,
)
from agents.interfaces.tracker import Issue
from agents.reports.work import AnyEntry
from agents.text import clipped
from bot.queries.lookup.fates import Fates, together
from bot.queries.lookup.project_view import ProjectView
from bot.queries.lookup.summaries import occurrence
from bot.queries.search import ProjectSearch, names_in
from bot.queries.team_work import TeamWork

PARAGRAPHS = 60
"""The most that are read of a document which is looked up by name."""


def search(view: ProjectView, query: str, close: bool) -> Matches:
    results = ProjectSearch(view.engine, view.memory, view.documents).find(query, close)
    return _matches(view, results, [one for name in names_in(query) for one in _outside(view, name)])


def look_up(view: ProjectView, name: str) -> Matches:
    written = [view.documents.excerpts(one) for one in view.documents.named(name)]
    written = [excerpts for excerpts in written if excerpts]
    results = found.Found(unapproved=view.named(name), excerpts=[some[:PARAGRAPHS] for some in written])
    matches = _matches(view, results, _outside(view, name))
    documents = tuple(
        document.model_copy(update={"more": len(whole) - len(document.paragraphs)})
        for document, whole in zip(matches.documents, written, strict=True)
    )
    return matches.model_copy(update={"documents": documents})


def passage(view: ProjectView, lines: found.Passage) -> Passage:
    return _passage(view, Fates(view.memory), lines)


def in_full(view: ProjectView, fates: Fates, entries: Sequence[AnyEntry]) -> tuple[Summary, ...]:
    """Return summaries with their details, whose marks follow each line of replacements to its end."""
    by_id = {entry.id: fates.of_record(entry) for entry in entries}
    return tuple(one.model_copy(update=vars(by_id[one.id])) for one in view.summaries(entries, in_full=True))


def _matches(view: ProjectView, results: found.Found, outside: Sequence[Outside]) -> Matches:
    fates = Fates(view.memory, results.records)
    hits = {one.id: one for one in (*results.unapproved, *map(fates.original, results.records))}
    records = in_full(view, fates, list(hits.values()))
    passages = tuple(_passage(view, fates, lines) for lines in results.passages)
    documents = tuple(_document(view, fates, some) for some in results.excerpts)
    return Matches(
        records=records,
        related=in_full(view, fates, [one for one, _ in fates.records.values() if one.id not in hits]),
        passages=passages,
        documents=documents,
        outside=tuple(outside),
        exact_only=results.exact_only,
        behind=results.behind,
    )


def _passage(view: ProjectView, fates: Fates, lines: found.Passage) -> Passage:
    said = tuple(fates.said(lines, line) for line in lines.lines)
    return Passage(project=view.name, meeting=occurrence(lines.origin), lines=said)


def _document(view: ProjectView, fates: Fates, excerpts: Sequence[Excerpt]) -> Document:
    document, fate = excerpts[0].document, together([fates.of_excerpt(one) for one in excerpts])
    return Document(
        project=view.name,
        name=document.name,
        kind=document.kind,
        title=document.title,
        status=document.status,
        url=document.url,
        marks=fate.marks,
        later=fate.later,
        paragraphs=tuple(Paragraph(line=e.line, heading=e.heading, text=e.text, url=e.url) for e in excerpts),
    )


def _outside(view: ProjectView, name: str) -> list[Outside]:
    work = view.team_work
    return [_as_outside(view.name, work, one) for one in work.named(name)] if work else []


def _as_outside(project: str, work: TeamWork, one: Issue | TeamPull) -> Outside:
    pulls = (Pull(key=p.key, url=p.url, status=p.status, about=one.key) for p in work.pulls_naming(one.key))
    return Outside(
        project=project,
        kind="issue" if isinstance(one, Issue) else "pull request",
        key=one.key,
        url=one.url,
        title=one.title,
        status=one.status,
        person=(one.assignee.name if one.assignee else None) if isinstance(one, Issue) else one.author,
        description=clipped(one.description, found.LONGEST) if isinstance(one, Issue) else "",
        pulls=tuple(pulls),
    )
