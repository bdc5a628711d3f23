"""Search as one viewer may use it. The index only points: what is shown is read from the rows themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.base import Failure
from agents.interfaces.search import Drafted, Found, Passage
from agents.records.meeting import Meeting
from agents.reports.lookup import named
from agents.reports.work import AnyEntry
from bot.engine.core import Engine
from bot.engine.run import kind_of
from bot.queries import indexing
from bot.queries.documents import ProjectDocuments
from bot.queries.entries import origin_of
from bot.queries.indexing import CATCH_UP_SECONDS
from bot.queries.memory import ProjectMemory
from bot.routing import Routing
from bot.store import runs, similarity
from bot.store.links import was_approved
from bot.store.search import CLOSE, FAINT, Hit, Scope, search
from bot.store.tables import RecordRow, RunRow

NAMES = 8
BEFORE, AFTER = 1, 3
"""Lines around a passage. What is taken back is taken back afterwards."""

_NAME = re.compile(r"[\w./-]*#\d+|\b[A-Za-z]\w*[-\u2010-\u2015]\d+\b|\b[A-Z]{2,} ?\d+\b")


class ProjectSearch:
    def __init__(self, engine: Engine, memory: ProjectMemory, documents: ProjectDocuments) -> None:
        self._engine, self._memory, self._documents = engine, memory, documents

    def find(self, question: str, close: bool = False) -> Found:
        """Search by meaning and by exact term.

        `close` leaves out faint matches, for when no model will weigh them. A question that names a meeting
        is searched for in that meeting first.
        """
        engine, scope = self._engine, Scope(self._memory.own, self._memory.readable)
        model, vector, exact_only = engine.settings.config.similarity_model, None, None
        documents, floor = self._documents, CLOSE if close else FAINT
        whole = indexing.index_terms(engine, indexing.within(engine, CATCH_UP_SECONDS), scope.readable)
        whole &= not documents.shown or documents.indexed
        try:
            (vector,) = similarity.compact(model, [question])
            keep_going = indexing.within(engine, CATCH_UP_SECONDS)
            whole &= indexing.index_meanings(engine, keep_going, scope.where)
            whole &= not documents.shown or documents.catch_up(keep_going)
        except Failure as failure:
            exact_only = str(failure)
        asked_for = self._named(question)
        meetings = [entry.origin.run for entry in asked_for if isinstance(entry.record, Meeting)]
        with engine.database.read() as session:
            # Within one meeting, even a vague question should find something.
            scopes = [(replace(scope, run=run), -1.0) for run in meetings[:2]]
            scopes.append((scope, floor))
            found = (search(session, one, question, model, vector, floor) for one, floor in scopes)
            hits = list(dict.fromkeys(hit for some in found for hit in some))
            said = list(self._passages(session, [hit for hit in hits if not hit.record]))
        if close and vector:
            said = [_with_likeness(passage, model, vector) for passage in said]
        asked_for = [entry for entry in asked_for if entry.state != "given" and indexing.is_searched(entry)]
        records = [*filter(_on_record, asked_for), *self._records([hit.record for hit in hits if hit.record])]
        return Found(
            records=list({entry.id: entry for entry in records}.values()),
            passages=said,
            excerpts=documents.find(question, vector, floor),
            unapproved=[entry for entry in asked_for if not _on_record(entry)],
            exact_only=exact_only,
            behind=not whole,
        )

    def _named(self, question: str) -> list[AnyEntry]:
        hosted, names = self._memory.project.hosted_repositories, names_in(question)
        return list({one.id: one for name in names for one in named(self._memory, name, hosted)}.values())

    def _records(self, names: Sequence[str]) -> list[AnyEntry]:
        found = {entry.id: entry for entry in self._memory.find(RecordRow.name.in_(names))}
        return [found[name] for name in names if name in found and found[name].state == "approved"]

    def _passages(self, session: Session, hits: Sequence[Hit]) -> Iterator[Passage]:
        meetings = {
            run: whole_meeting(session, self._engine.routing, run) for run in {hit.run for hit in hits}
        }
        for hit in hits:
            if whole := meetings[hit.run]:
                yield replace(whole, lines=whole.lines[max(hit.first - 1 - BEFORE, 0) : hit.last + AFTER])


def names_in(question: str) -> list[str]:
    """Return what may be ids and keys, such as REQ-007 and #12."""
    return list(dict.fromkeys(_NAME.findall(question)))[:NAMES]


def whole_meeting(session: Session, routing: Routing, run_id: int) -> Passage | None:
    """Return a run's transcript as one passage, or None if it has none."""
    if not (transcript := runs.transcript(session, run_id)):
        return None
    rows = select(RecordRow).filter_by(run_id=run_id).order_by(RecordRow.id)
    subject, *records = session.scalars(rows).unique()
    drafted = defaultdict(list)
    for row in records:
        if outcome := _review_outcome(row):
            for evidence in row.body["evidence"]:
                drafted[evidence["line"]].append(outcome)
    meeting = kind_of(routing, subject).model_validate(subject.body)
    origin = origin_of(session.get_one(RunRow, run_id), subject.name, meeting)
    return Passage(origin, transcript.lines, dict(drafted))


def _with_likeness(passage: Passage, model: str, question: bytes) -> Passage:
    """Return the passage with each line's similarity to the question."""
    cosines = similarity.cosines(question, similarity.compact(model, [line.text for line in passage.lines]))
    return replace(
        passage, likeness={line.n: float(c) for line, c in zip(passage.lines, cosines, strict=True)}
    )


def _on_record(entry: AnyEntry) -> bool:
    """Return whether it is approved or filed.

    A pull request with no warning is opened without an approval.
    """
    return entry.state == "approved" or (entry.state == "draft" and entry.placed is not None)


def _review_outcome(row: RecordRow) -> Drafted | None:
    if was_approved(row):
        return Drafted(row.name, "approved")
    if row.state == "rejected":
        once_approved = any(review.verdict == "approved" for review in row.reviews)
        return Drafted(row.name, "withdrawn" if once_approved else "rejected")
    return Drafted(row.name, "set aside") if row.state == "aside" else None
