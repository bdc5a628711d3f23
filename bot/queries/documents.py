"""The documents of a project's repositories, as the poll last indexed them and one channel may see them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from agents.base import Failure
from agents.code.documents import Kind, adr_number
from agents.interfaces.documents import Excerpt, TeamDocument
from agents.interfaces.memory import Entry
from agents.records import short_hash
from agents.records.minutes import Decision
from agents.repositories.architecture_documents import name_of
from bot.engine import privacy
from bot.engine.core import Engine
from bot.integrations.recipes import location_of
from bot.queries import indexing
from bot.queries.entries import entries
from bot.settings import Source
from bot.store import documents, runs, similarity
from bot.store.search import FAINT
from bot.store.tables import DocumentRow, DocumentSourceRow, ParagraphRow, RecordRow

FOUND = 8
"""The paragraphs that a question finds. Each comes with the one before it and the one after."""
NAMED = 20
"""The paragraphs that are read of an ADR which a question names."""

_ADR = re.compile(r"(?i)\badr[-\u2010-\u2015 _#]*(\d{1,5})\b")

Superseded = Mapping[tuple[str, str], Entry[Decision]]


def key_of(source: Source) -> str:
    """Return the key under which a repository is indexed. Other patterns make another index."""
    return short_hash([location_of(source), source.requirement_documents])


class ProjectDocuments:
    def __init__(self, engine: Engine, channel: str, for_guest: bool = False) -> None:
        self._engine, self._channel, self._for_guest = engine, channel, for_guest
        self._sources = engine.settings.project(channel).repositories
        self._names = {key_of(source): name for name, source in self._sources.items()}
        self._model = engine.settings.config.similarity_model

    @cached_property
    def shown(self) -> bool:
        """Whether there are repositories, and no guest would see what is quoted from them."""
        return (
            bool(self._sources)
            and not self._for_guest
            and not self._engine.frontend.has_guests(self._channel)
        )

    def requirement_patterns(self, repository: str) -> Sequence[str]:
        return self._sources[repository].requirement_documents

    def superseded(self) -> Superseded:
        return self._superseded

    def nearest(self, texts: Sequence[str], limit: int) -> list[list[Excerpt]]:
        """Return the closest excerpts even in a channel with guests, whose drafts are checked too."""
        try:
            vectors = similarity.compact(self._model, texts)
            self.catch_up(indexing.within(self._engine, indexing.CATCH_UP_SECONDS))
        except Failure:
            return []
        superseded = self.superseded()
        with self._engine.database.read() as session:
            scores = documents.cosines(session, self._paragraphs(~DocumentRow.retired), self._model, vectors)
            return [self._excerpts(session, documents.best(one, limit, FAINT), superseded) for one in scores]

    def find(self, question: str, vector: bytes | None, floor: float) -> list[list[Excerpt]]:
        """Return the paragraphs that best match a question, each followed by its neighbours."""
        if not self.shown:
            return []
        among, superseded = self._paragraphs(), self.superseded()
        names = [found[0] for found in _ADR.finditer(question)][:2]
        named = (self.excerpts(one)[:NAMED] for name in names for one in self.named(name))
        with self._engine.database.read() as session:
            by_meaning = documents.cosines(session, among, self._model, [vector])[0] if vector else {}
            best = documents.best(documents.search(session, among, question, by_meaning), FOUND, floor)
            found = [self._excerpts(session, [one, *_neighbours(session, one)], superseded) for one in best]
        return [*filter(None, named), *found]

    def catch_up(self, keep_going: Callable[[], bool]) -> bool:
        """Make the missing vectors, and return whether every document can now be found by meaning."""
        return documents.make_vectors(self._engine.database, self._model, keep_going, self._paragraphs())

    @property
    def indexed(self) -> bool:
        """Whether the poll has read every repository at least once."""
        read = select(DocumentSourceRow.key).where(DocumentSourceRow.commit.is_not(None))
        with self._engine.database.read() as session:
            return self._names.keys() <= set(session.scalars(read))

    def named(self, name: str) -> list[TeamDocument]:
        """Return the documents at a path, or the ADRs with a number such as ADR-0003."""
        if not self.shown:
            return []
        number = int(numbered[1]) if (numbered := _ADR.fullmatch(name)) else -1
        superseded = self.superseded()
        with self._engine.database.read() as session:
            rows = session.scalars(select(DocumentRow).where(self._ours).order_by(DocumentRow.path))
            found = [self._document(row, superseded) for row in rows]
        return [
            one
            for one in found
            if name in (one.name, one.path) or (one.kind == "ADR" and adr_number(one.path) == number)
        ]

    def excerpts(self, document: TeamDocument) -> list[Excerpt]:
        source = key_of(self._sources[document.repository])
        its = self._paragraphs(DocumentRow.source == source, DocumentRow.path == document.path)
        with self._engine.database.read() as session:
            rows = session.scalars(select(ParagraphRow).where(its).order_by(ParagraphRow.position))
            return [_excerpt(document, row) for row in rows]

    @cached_property
    def _superseded(self) -> Superseded:
        # As if it had no guests, or it would still be warned of an ADR that the project has left behind.
        channels = privacy.open_to(self._engine, self._channel)
        supersedes = RecordRow.body[("supersedes", 0, "path")].as_string().is_not(None)
        where = (RecordRow.kind == Decision.kind, supersedes, runs.held_in(channels))
        with self._engine.database.read() as session:
            found: list[Entry[Any]] = entries(session, self._engine.routing, [self._channel], where)
        return {adr.file: one for one in found if one.state == "approved" for adr in one.record.supersedes}

    @property
    def _ours(self) -> ColumnElement[bool]:
        return DocumentRow.source.in_(self._names) & DocumentRow.kind.is_not(None)

    def _paragraphs(self, *where: ColumnElement[bool]) -> ColumnElement[bool]:
        return ParagraphRow.document_id.in_(select(DocumentRow.id).where(self._ours, *where).correlate(None))

    def _excerpts(self, session: Session, ids: Sequence[int], superseded: Superseded) -> list[Excerpt]:
        rows = session.execute(
            select(ParagraphRow, DocumentRow).join(DocumentRow).where(ParagraphRow.id.in_(ids))
        )
        found = {row.id: _excerpt(self._document(document, superseded), row) for row, document in rows}
        return [found[number] for number in ids]

    def _document(self, row: DocumentRow, superseded: Superseded) -> TeamDocument:
        repository = self._names[row.source]
        return TeamDocument(
            repository=repository,
            path=row.path,
            name=name_of(repository, row.path, list(self._sources)),
            kind=cast(Kind, row.kind),
            title=row.title or "",
            status=row.status,
            retired=row.retired,
            superseded_by=superseded.get((repository, row.path)),
            url=row.url,
        )


def _neighbours(session: Session, number: int) -> Sequence[int]:
    row = session.get_one(ParagraphRow, number)
    beside = ParagraphRow.position.in_((row.position - 1, row.position + 1))
    return session.scalars(select(ParagraphRow.id).filter_by(document_id=row.document_id).where(beside)).all()


def _excerpt(document: TeamDocument, row: ParagraphRow) -> Excerpt:
    return Excerpt(document, row.line, row.heading, row.text, row.url)
