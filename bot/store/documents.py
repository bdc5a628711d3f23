"""Stores the paragraphs of the repositories' documents, and ranks them by meaning and by exact term."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.text import terms
from bot.store import similarity
from bot.store.database import Database
from bot.store.search import PHRASES, TERMS
from bot.store.tables import DocumentRow, ParagraphRow

VECTORS = 16
"""Made at a time, which takes a fraction of a second."""
TERMS_WEIGHT = 0.5
"""What having every one of a question's terms adds to a cosine."""


def replace(database: Database, document: DocumentRow, paragraphs: Sequence[ParagraphRow]) -> None:
    """Store a document in place of its earlier version. An unchanged paragraph keeps its vector."""
    earlier = (DocumentRow.source == document.source, DocumentRow.path == document.path)
    with database.read() as session:
        rows = session.scalars(select(ParagraphRow).join(DocumentRow).where(*earlier))
        known = {_meaning(row.heading, row.text): (row.model, row.vector) for row in rows}
    for position, row in enumerate(paragraphs):
        meaning = _meaning(row.heading, row.text)
        row.position, row.terms = position, f" {' '.join(sorted(terms.found_by(meaning)))} "
        row.model, row.vector = known.get(meaning, ("", None))
    columns = [one.key for one in ParagraphRow.__table__.c if one.key not in ("id", "document_id")]
    # As one statement, since every other writer waits meanwhile.
    values = [{column: getattr(row, column) for column in columns} for row in paragraphs]
    with database.write() as session:
        session.execute(delete(DocumentRow).where(*earlier))
        session.add(document)
        session.flush()
        if values:
            session.connection().execute(insert(ParagraphRow).values(document_id=document.id), values)


def has_all_vectors(database: Database, model: str) -> bool:
    return not _unembedded(database, model, 1)


def make_vectors(
    database: Database, model: str, keep_going: Callable[[], bool], *where: ColumnElement[bool]
) -> bool:
    """Make the missing vectors, and return False if some are left. It may raise the model's Failure."""
    while (texts := _unembedded(database, model, VECTORS, *where)) and keep_going():
        vectors = similarity.compact(model, list(texts.values()))
        with database.write() as session:
            for number, vector in zip(texts, vectors, strict=True):
                made = (
                    update(ParagraphRow).filter_by(id=number).values(model=short_hash(model), vector=vector)
                )
                session.connection().execute(made)
    return not texts


def cosines(
    session: Session, among: ColumnElement[bool], model: str, vectors: Sequence[bytes]
) -> list[dict[int, float]]:
    """Return each vector's cosine with the paragraphs, by their ids."""
    query = select(ParagraphRow.id, ParagraphRow.vector).filter_by(model=short_hash(model)).where(among)
    stored = {number: vector for number, vector in session.connection().execute(query) if vector}
    others = list(stored.values())
    return [
        dict(zip(stored, similarity.cosines(vector, others).tolist(), strict=True)) if stored else {}
        for vector in vectors
    ]


def search(
    session: Session, among: ColumnElement[bool], question: str, by_meaning: Mapping[int, float]
) -> dict[int, float]:
    """Return each paragraph's cosine, plus its share of the question's terms, plus 1 for a quoted phrase."""
    shares: defaultdict[int, float] = defaultdict(float)
    total = 0.0
    for term in terms.asked_for(question)[:TERMS]:
        has_it = ParagraphRow.terms.contains(f" {term} ", autoescape=True)
        having = session.scalars(select(ParagraphRow.id).where(among, has_it)).all()
        total += (rarity := 1 / math.log2(2 + len(having)))
        for number in having:
            shares[number] += rarity
    found = {number: TERMS_WEIGHT * share / total for number, share in shares.items()}
    for phrase in terms.quoted(question)[:PHRASES]:
        has_it = ParagraphRow.text.icontains(phrase, autoescape=True)
        for number in session.scalars(select(ParagraphRow.id).where(among, has_it)):
            found[number] = found.get(number, 0) + 1
    return {number: by_meaning.get(number, 0) + found.get(number, 0) for number in {*by_meaning, *found}}


def best(scores: Mapping[int, float], limit: int, floor: float) -> list[int]:
    return heapq.nlargest(limit, (one for one in scores if scores[one] >= floor), key=scores.__getitem__)


def _unembedded(database: Database, model: str, limit: int, *where: ColumnElement[bool]) -> dict[int, str]:
    # Not `!=`, for which the database would read every row.
    other = (ParagraphRow.model < short_hash(model)) | (ParagraphRow.model > short_hash(model))
    query = select(ParagraphRow.id, ParagraphRow.heading, ParagraphRow.text).where(other, *where).limit(limit)
    with database.read() as session:
        return {number: _meaning(heading, text) for number, heading, text in session.execute(query)}


def _meaning(heading: str, text: str) -> str:
    return f"{heading}\n{text}"
