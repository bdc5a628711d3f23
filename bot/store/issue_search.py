"""Ranks the index's issues against a text, by meaning and by the terms that they share.

Each process keeps the vectors and terms in memory, and reads only those that have changed.
"""

import re
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.text import terms
from bot.store import similarity
from bot.store.database import Database, batches
from bot.store.tables import BacklogRow, IssueRow

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MEANING = 400
"""Characters of a description that go into the vector. More would blur what the title says."""
TERMS_WEIGHT = 0.75
"""What having every one of a text's terms adds to a cosine."""
CHUNK = 2048

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class _Indexed(NamedTuple):
    id: int
    vector: bytes
    terms: bytes


class Ranking:
    """The issues of some backlogs, at one version of each."""

    def __init__(self, versions: dict[int, int], issues: Sequence[_Indexed]) -> None:
        self.versions, self.issues = versions, issues

    def best_first(self, text: str, vector: bytes) -> Iterator[int]:
        """Yield the id of every issue."""
        import numpy as np

        if self.issues:
            cosines = np.concatenate([similarity.cosines(vector, chunk) for chunk in self._vectors])
            for position in np.argsort(-(cosines + TERMS_WEIGHT * self._share_of_terms(text))):
                yield self.issues[position].id

    def _share_of_terms(self, text: str) -> "NDArray[np.float64]":
        """Return how much of the text each issue has. Rare terms count for more, long issues for less."""
        import numpy as np

        numbers, lengths = self._terms
        ends = np.cumsum(lengths)
        shared, total = np.zeros(len(self.issues)), 0.0
        for number in np.frombuffer(_terms_of(text), "<u4"):
            having = np.searchsorted(ends, np.flatnonzero(numbers == number), "right")
            rarity = np.log(1 + len(self.issues) / (1 + len(having)))
            shared[having] += rarity
            total += rarity
        shares: NDArray[np.float64] = shared / (total or 1) / (0.6 + 0.4 * lengths / (lengths.mean() or 1))
        return shares

    @cached_property
    def _vectors(self) -> list[Sequence[bytes]]:
        return list(batches([one.vector for one in self.issues], CHUNK))

    @cached_property
    def _terms(self) -> tuple["NDArray[np.uint32]", "NDArray[np.int_]"]:
        """Every issue's terms, one issue after another, and how many each has."""
        import numpy as np

        numbers = np.frombuffer(b"".join(one.terms for one in self.issues), "<u4")
        return numbers, np.array([len(one.terms) // 4 for one in self.issues])


_loading = threading.Lock()
_loaded: WeakKeyDictionary[Database, dict[tuple[str, frozenset[int]], Ranking]] = WeakKeyDictionary()


def ranking(database: Database, model: str, backlogs: Iterable[int]) -> Ranking:
    """Return the ranking of these backlogs as they now stand."""
    ids = frozenset(backlogs)
    with _loading, database.read() as session:
        loaded = _loaded.setdefault(database, {})
        before = loaded.get((model, ids)) or Ranking({}, [])
        versions = dict(
            session.execute(select(BacklogRow.id, BacklogRow.version).where(BacklogRow.id.in_(ids))).all()
        )
        if versions != before.versions:
            issues = [one for backlog in versions for one in _issues_now(session, model, backlog, before)]
            loaded[model, ids] = Ranking(versions, issues)
        return loaded.get((model, ids), before)


def unembedded(session: Session, model: str, backlog: int, limit: int) -> Sequence[IssueRow]:
    """Return some issues that have no vector from this model."""
    query = select(IssueRow).filter_by(backlog_id=backlog, restricted=False).limit(limit)
    # Two ranges and not `!=`, for which the database would read every row.
    others = IssueRow.model < short_hash(model), IssueRow.model > short_hash(model)
    return [row for other in others for row in session.scalars(query.where(other))][:limit]


def embed(database: Database, model: str, rows: Sequence[IssueRow]) -> None:
    """Make and store the vectors and terms of one backlog's issues. It may raise the model's Failure."""
    vectors = similarity.compact(model, [f"{row.title}\n{row.description[:MEANING]}" for row in rows])
    found = [_terms_of(f"{row.title}\n{row.description}") for row in rows]
    with database.write() as session:
        if not (backlog := session.get(BacklogRow, rows[0].backlog_id)):
            return
        backlog.version += 1
        still = session.scalars(select(IssueRow).where(IssueRow.id.in_([row.id for row in rows])))
        present = {(row.id, row.title, row.description): row for row in still}
        for row, vector, packed in zip(rows, vectors, found, strict=True):
            if now := present.get((row.id, row.title, row.description)):
                now.model, now.version, now.vector, now.terms = (
                    short_hash(model),
                    backlog.version,
                    vector,
                    packed,
                )


def _issues_now(session: Session, model: str, backlog: int, before: Ranking) -> list[_Indexed]:
    embedded: ColumnElement[bool] = (IssueRow.backlog_id == backlog) & (IssueRow.model == short_hash(model))
    version, connection = before.versions.get(backlog, 0), session.connection()
    same = set(connection.scalars(select(IssueRow.id).where(embedded, IssueRow.version <= version)))
    new = select(IssueRow.id, IssueRow.vector, IssueRow.terms).where(embedded, IssueRow.version > version)
    return [*(one for one in before.issues if one.id in same), *map(_Indexed._make, connection.execute(new))]


def _terms_of(text: str) -> bytes:
    """Return four bytes for each term. RetryPolicy also counts as two words, which is how people say it."""
    found = terms.found_by(f"{text} {_HUMP.sub(' ', text)}")
    return b"".join(zlib.crc32(term.encode()).to_bytes(4, "little") for term in found)
