"""Finds the records that are closest in meaning to a text. It finds candidates, and never merges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Select, bindparam, delete, select

from agents.records import Ref, short_hash
from bot.store import embedding
from bot.store.database import Database, batches
from bot.store.tables import RecordRow, VectorRow

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BATCH = 500
SCALE = 127
ROUNDING = 1e-5
"""How far two ways of working out a cosine may differ."""


@dataclass(frozen=True)
class Known:
    """A text to compare with. Its vector is stored if it is a revision of a stored record."""

    text: str
    ref: Ref


class Similarity:
    """Compares texts, making each one's vector at most once. It raises Failure if the model can't be had."""

    def __init__(self, database: Database, model: str) -> None:
        self._database, self._model = database, model
        self._vectors: dict[str, bytes] = {}

    def nearest(
        self, texts: Sequence[str], known: Sequence[Known], limit: int
    ) -> list[list[tuple[int, float]]]:
        """Return, for each text, positions in `known` with their scores, best first."""
        if not (texts and known):
            return [[] for _ in texts]
        import numpy as np

        unchecked = self._load([one for one in known if one.ref.hash])
        asked, among = self._matrix(texts), self._matrix([one.text for one in known])
        self._store(unchecked)
        return [
            [
                (int(position), float(scores[position]))
                for position in np.argsort(-scores, kind="stable")[:limit]
            ]
            for scores in asked @ among.T
        ]

    def shortlist(self, texts: Sequence[str], among: Select[str], limit: int) -> ColumnElement[bool]:
        """Return a condition on records that holds for the nearest `limit` to each text, and for few others.

        `among` selects records' names. It goes by their stored vectors, and reads no record. Any record with
        no vector for its latest revision is on the shortlist, and gets one from `nearest`.
        """
        import numpy as np

        current = (VectorRow.name == RecordRow.name) & (
            VectorRow.revision == self._revision("") + RecordRow.hash
        )
        query = among.add_columns(VectorRow.vector).outerjoin(VectorRow, current)
        names: list[str] = []
        unknown: list[str] = []
        chunks = []
        with self._database.read() as session:
            for rows in session.connection().execute(query.execution_options(yield_per=BATCH)).partitions():
                unknown += [name for name, vector in rows if not vector]
                if stored := [row for row in rows if row.vector]:
                    names += [name for name, _ in stored]
                    vectors = np.frombuffer(b"".join(vector for _, vector in stored), "<f4").reshape(
                        len(stored), -1
                    )
                    # Not `@`, whose library would set every core spinning.
                    chunks.append(np.einsum("ij,kj->ik", vectors, self._matrix(texts)))
        if len(names) > limit:
            scores = np.concatenate(chunks)
            least = np.partition(scores, -limit, axis=0)[-limit]
            names = [names[position] for position in np.flatnonzero((scores >= least - ROUNDING).any(axis=1))]
        # Written into the statement, as there may be more than a database takes as parameters.
        return RecordRow.name.in_(bindparam(None, [*names, *unknown], expanding=True, literal_execute=True))

    def _matrix(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        import numpy as np

        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors |= _embedded(self._model, new)
        return np.stack([np.frombuffer(self._vectors[text], "<f4") for text in texts])

    def _revision(self, hash: str) -> str:
        return f"{short_hash(self._model)} {hash}"

    def _load(self, records: Sequence[Known]) -> list[Known]:
        """Read the stored vectors that still hold, and return the records whose row must be written."""
        unchecked = {one.ref.id: one for one in records}
        with self._database.read() as session:
            for names in batches(list(unchecked)):
                for row in session.scalars(select(VectorRow).where(VectorRow.name.in_(names))):
                    one = unchecked[row.name]
                    if row.made_from == short_hash([self._model, one.text]):
                        self._vectors[one.text] = row.vector
                        if row.revision == self._revision(one.ref.hash):
                            del unchecked[row.name]
        return list(unchecked.values())

    def _store(self, records: Sequence[Known]) -> None:
        by_name = {one.ref.id: one for one in records}
        for names in batches(list(by_name), BATCH):
            with self._database.write() as session:
                # A record may have been erased while its vector was being made.
                there = session.scalars(select(RecordRow.name).where(RecordRow.name.in_(names))).all()
                session.execute(delete(VectorRow).where(VectorRow.name.in_(there)))
                session.add_all(self.row(by_name[name], self._vectors[by_name[name].text]) for name in there)

    def row(self, record: Known, vector: bytes) -> VectorRow:
        made_from, revision = short_hash([self._model, record.text]), self._revision(record.ref.hash)
        return VectorRow(name=record.ref.id, made_from=made_from, revision=revision, vector=vector)


def compact(model: str, texts: Sequence[str]) -> list[bytes]:
    """Return vectors at a byte a dimension, for an index that is read whole.

    It raises Failure if the model can't be had.
    """
    import numpy as np

    vectors = _embedded(model, texts)
    return [np.rint(np.frombuffer(vectors[text], "<f4") * SCALE).astype("i1").tobytes() for text in texts]


def cosines(vector: bytes, others: Sequence[bytes]) -> "NDArray[np.float32]":
    """Return the cosine of one compact vector with each of the others."""
    import numpy as np

    among = np.frombuffer(b"".join(others), "i1").reshape(len(others), -1).astype(np.float32)
    # Not `@`, whose library would set every core spinning.
    products: NDArray[np.float32] = np.einsum("ij,j", among, np.frombuffer(vector, "i1").astype(np.float32))
    return products / np.float32(SCALE**2)


def _embedded(model: str, texts: Sequence[str]) -> dict[str, bytes]:
    """Return each text's vector at unit length, so that a dot product is a cosine."""
    from numpy.linalg import norm

    embedder = embedding.load(model)
    # One at a time is as quick on one core, and pads nothing.
    vectors = ((text, vector) for text in texts for vector in embedder.embed([text]))
    return {text: (vector / (norm(vector) or 1)).astype("<f4").tobytes() for text, vector in vectors}
