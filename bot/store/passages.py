"""Keeps the search index: a row for each approved record and for each few lines of a meeting."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.text import terms
from bot.store.database import Database
from bot.store.tables import IndexedRow, PassageRow, RunRow, TermRow

BATCH = 20
"""Passages in one write, so that a click never waits long."""

Embed = Callable[[Sequence[str]], Sequence[bytes]]


@dataclass(frozen=True)
class Text:
    """The words of one passage to index."""

    meaning: str
    """What its vector is made from."""
    exact: str
    record: str | None = None
    lines: tuple[int, int] = (0, 0)

    @property
    def key(self) -> str:
        return short_hash([self.meaning, self.exact, self.record, self.lines])


@dataclass(frozen=True)
class _Prepared:
    """A passage with its terms worked out, which is too slow to do while other writers wait."""

    text: Text
    folded: str
    terms: list[int]

    @classmethod
    def of(cls, text: Text) -> Self:
        folded = terms.folded(text.exact)
        return cls(text, folded, [number_of(term) for term in terms.found_by(folded)])


def number_of(term: str) -> int:
    """Return the number that a term is stored as, which is short however long the term is."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def changed_runs(session: Session, channels: Collection[str] | None) -> Sequence[int]:
    """Return the runs that have changed since they were indexed, latest first."""
    query = select(RunRow.id).outerjoin(IndexedRow).where(IndexedRow.version.is_distinct_from(RunRow.version))
    if channels is not None:
        query = query.where(RunRow.channel.concat("").in_(channels))
    return session.scalars(query.order_by(RunRow.id.desc())).all()


def replace(
    database: Database, run: int, version: int, texts: Sequence[Text], keep_going: Callable[[], bool]
) -> bool:
    """Make these the run's passages.

    Return False if it was stopped, or the run has changed since they were read.
    """
    wanted = {text.key: text for text in texts}
    while keep_going():
        with database.read() as session:
            there = _keys(session, run)
        missing = [text for key, text in wanted.items() if key not in there]
        new = [_Prepared.of(text) for text in missing[:BATCH]]
        with database.write() as session:
            row = session.get_one(RunRow, run, with_for_update=True)
            if row.version != version:
                return False  # It may have been forgotten.
            if _keys(session, run) != there:
                continue  # A question is indexing it too.
            old = [number for key, number in there.items() if key not in wanted]
            if old:
                session.execute(delete(PassageRow).where(PassageRow.id.in_(old[:BATCH])))
            _add(session, row, new)
            if max(len(old), len(missing)) <= BATCH:
                session.merge(IndexedRow(run_id=run, version=version))
                return True
    return False


def unembedded(session: Session, model: str, limit: int, *where: ColumnElement[bool]) -> dict[int, str]:
    # Not `!=`, for which the database would read every row.
    """Return, by id, the texts of some passages that have no vector from this model."""
    other = (PassageRow.model < short_hash(model)) | (PassageRow.model > short_hash(model))
    return dict(
        session.execute(select(PassageRow.id, PassageRow.text).where(other, *where).limit(limit)).all()
    )


def embed(database: Database, model: str, texts: dict[int, str], vectors_of: Embed) -> None:
    vectors = vectors_of(list(texts.values()))
    with database.write() as session:
        # One that was erased meanwhile matches no row, and its id is never given to another.
        for number, vector in zip(texts, vectors, strict=True):
            made = update(PassageRow).filter_by(id=number).values(model=short_hash(model), vector=vector)
            session.connection().execute(made)


def _keys(session: Session, run: int) -> dict[str, int]:
    return dict(session.execute(select(PassageRow.key, PassageRow.id).filter_by(run_id=run)).all())


def _add(session: Session, run: RunRow, new: Sequence[_Prepared]) -> None:
    rows = [
        PassageRow(
            run_id=run.id,
            key=one.text.key,
            channel=run.channel,
            record=one.text.record,
            first=one.text.lines[0],
            last=one.text.lines[1],
            text=one.text.meaning,
            folded=one.folded,
        )
        for one in new
    ]
    session.add_all(rows)
    session.flush()
    found = ((row.id, term) for row, one in zip(rows, new, strict=True) for term in one.terms)
    if postings := [{"passage_id": passage, "term": term} for passage, term in found]:
        session.connection().execute(insert(TermRow), postings)
