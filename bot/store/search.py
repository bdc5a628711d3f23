"""Ranks the index's passages by meaning and by exact term, and merges the two rankings."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.text import terms
from bot.store import similarity
from bot.store.passages import number_of
from bot.store.tables import PassageRow, TermRow

RECORDS, PASSAGES = 12, 6
FAINT, CLOSE = 0.15, 0.3
"""Cosines. A question is less like its answer than a paraphrase is."""
TERMS, PHRASES = 40, 4
POSTINGS = 300
"""Of a term that is commoner than this, only the latest uses count."""
CODE, PHRASE = 3, 10
"""Weights, where a word's is 1."""
CHUNK = 4096

Scores = dict[tuple[int, bool], float]
"""By a passage's id, and whether it is a record."""


@dataclass(frozen=True)
class Scope:
    """All passages of a viewer's own channels, and the records of those that they may read."""

    own: Collection[str]
    readable: Collection[str]
    run: int | None = None

    @property
    def where(self) -> ColumnElement[bool]:
        shared = PassageRow.channel.in_(self.readable) & PassageRow.record.is_not(None)
        visible = PassageRow.channel.in_(self.own) | shared
        return visible if self.run is None else visible & (PassageRow.run_id == self.run)


@dataclass(frozen=True)
class Hit:
    run: int
    record: str | None
    first: int
    last: int


def search(
    session: Session, scope: Scope, question: str, model: str, vector: bytes | None, floor: float = FAINT
) -> list[Hit]:
    """Return the best records, then the best passages of meetings.

    With no vector, it goes by exact term alone.
    """
    rankings = [_by_term(session, scope, question)]
    if vector:
        rankings.append(_by_meaning(session, scope, model, vector, floor))
    best = [*_merged(rankings, True, RECORDS), *_merged(rankings, False, PASSAGES)]
    columns = (PassageRow.id, PassageRow.run_id, PassageRow.record, PassageRow.first, PassageRow.last)
    rows = session.execute(select(*columns).where(PassageRow.id.in_(best)))
    hits = {number: Hit(run, record, first, last) for number, run, record, first, last in rows}
    return [hits[number] for number in best]


def _merged(rankings: list[Scores], records: bool, limit: int) -> list[int]:
    """Merge rankings by place, as their scores can't be compared. The first of either is always kept."""
    merged: defaultdict[int, float] = defaultdict(float)
    for scores in rankings:
        ranked = ((score, number) for (number, is_record), score in scores.items() if is_record == records)
        for place, (_, number) in enumerate(heapq.nlargest(2 * limit, ranked), 2):
            merged[number] += 1 / place
    return sorted(merged, key=lambda number: -merged[number])[:limit]


def _by_term(session: Session, scope: Scope, question: str) -> Scores:
    scores: Scores = defaultdict(float)
    for weight, query in _lookups(question):
        rows = session.execute(query.where(scope.where).limit(POSTINGS)).all()
        for number, record in rows:
            scores[number, record is not None] += weight / math.log2(1 + len(rows))
    return scores


def _lookups(question: str) -> Iterator[tuple[int, Select[int, str | None]]]:
    passages = select(PassageRow.id, PassageRow.record)
    for term in terms.asked_for(question)[:TERMS]:
        uses = passages.join(TermRow).filter_by(term=number_of(term))
        yield CODE if terms.is_code(term) else 1, uses.order_by(TermRow.passage_id.desc())
    for phrase in terms.quoted(question)[:PHRASES]:
        has_it = PassageRow.folded.contains(phrase, autoescape=True)
        yield PHRASE, passages.where(has_it).order_by(PassageRow.id.desc())


def _by_meaning(session: Session, scope: Scope, model: str, vector: bytes, floor: float) -> Scores:
    """Score passages by their vectors, a chunk at a time, so that memory does not grow with the index."""
    import numpy as np

    columns = select(PassageRow.id, PassageRow.record, PassageRow.vector)
    # As an expression, since reading the table straight through is faster than by way of an index.
    query = columns.where(PassageRow.model.concat("") == short_hash(model), scope.where)
    scores: Scores = {}
    for rows in session.connection().execute(query.execution_options(yield_per=CHUNK)).partitions():
        numbers, records, vectors = zip(*rows, strict=True)
        cosines = similarity.cosines(vector, vectors)
        is_record = np.fromiter(map(bool, records), bool)
        for kind in (True, False):
            near = np.flatnonzero((is_record == kind) & (cosines >= floor))
            for position in near[np.argsort(-cosines[near])[: 2 * RECORDS]]:
                scores[numbers[position], kind] = float(cosines[position])
    return scores
