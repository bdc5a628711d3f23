"""Searches one project, reads its meetings' lines, and looks up what it has outside."""

from collections.abc import Sequence

from agents.interfaces import search as found
from agents.interfaces.activity import TeamPull
from agents.interfaces.lookup_results import (
    Document,
    Matches,
    Outside,
    Paragraph,
    Passage,
    Pull,
    Said,
    Summary,
)
from agents.interfaces.tracker import Issue
from agents.reports.sources import DocumentSource, LineSource, RecordSource, Sources
from agents.reports.work import AnyEntry
from agents.text import clipped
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
    return _passage(view, Sources(found.Found(passages=[lines]), view.memory).passages[0])


def _matches(view: ProjectView, results: found.Found, outside: Sequence[Outside]) -> Matches:
    sources = Sources(results, view.memory)
    hits = {one.id: one for one in (*results.unapproved, *(hit.entry for hit in sources.hits))}
    related = [one.entry for name, one in sources.records.items() if name not in hits]

    def marked(entries: Sequence[AnyEntry]) -> tuple[Summary, ...]:
        return tuple(_with_fates(one, sources.records.get(one.id)) for one in view.summaries(entries, True))

    return Matches(
        records=marked(list(hits.values())),
        related=marked(related),
        passages=tuple(_passage(view, lines) for lines in sources.passages),
        documents=tuple(_document(view, some) for some in sources.excerpts),
        outside=tuple(outside),
        exact_only=results.exact_only,
        behind=results.behind,
    )


def _with_fates(summary: Summary, source: RecordSource | None) -> Summary:
    """Give it a source's marks, which follow replacements to the last and say what became of minutes."""
    return (
        summary.model_copy(update={"marks": source.marks, "later": source.later_ids}) if source else summary
    )


def _passage(view: ProjectView, lines: Sequence[LineSource]) -> Passage:
    said = (
        Said(
            line=one.line.n,
            speaker=one.line.speaker,
            start=one.line.start,
            text=one.line.text,
            marks=one.marks[1:],
            records=tuple(record.entry.id for record in one.records),
            later=one.later_ids,
            turned_down=one.turned_down,
            likeness=round(one.likeness, 3),
        )
        for one in lines
    )
    return Passage(project=view.name, meeting=occurrence(lines[0].origin), lines=tuple(said))


def _document(view: ProjectView, sources: Sequence[DocumentSource]) -> Document:
    document, excerpts = sources[0].excerpt.document, (one.excerpt for one in sources)
    return Document(
        project=view.name,
        name=document.name,
        kind=document.kind,
        title=document.title,
        status=document.status,
        url=document.url,
        marks=tuple(dict.fromkeys(fate for one in sources for fate in one.fates)),
        later=tuple(dict.fromkeys(name for one in sources for name in one.later_ids)),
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
