"""Finds the records that are closest in meaning to a text. It finds candidates, and never merges."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select

from agents.records import digest
from bot.store import embedding
from bot.store.database import Database
from bot.store.tables import RecordRow, VectorRow

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BATCH = 500
SCALE = 127


def nearest(
    database: Database, model: str, texts: Sequence[str], known: Sequence[tuple[str | None, str]], limit: int
) -> list[list[tuple[int, float]]]:
    """For each text, positions in `known` with their scores, best first. `known` has record ids and texts.

    A vector is kept for each that has an id. Raises Failure if the model can't be had.
    """
    if not (texts and known):
        return [[] for _ in texts]
    import numpy as np

    records = {name: text for name, text in known if name}
    stored = _stored(database, model, records)
    vectors = {records[name]: vector for name, vector in stored.items()}
    others = [text for _, text in known]
    vectors |= _embedded(model, [text for text in dict.fromkeys((*texts, *others)) if text not in vectors])
    _store(database, model, {name: text for name, text in records.items() if name not in stored}, vectors)
    asked, among = (
        np.stack([np.frombuffer(vectors[text], "<f4") for text in one]) for one in (texts, others)
    )
    return [
        [(int(position), float(scores[position])) for position in np.argsort(-scores, kind="stable")[:limit]]
        for scores in asked @ among.T
    ]


def compact(model: str, texts: Sequence[str]) -> list[bytes]:
    """Vectors at a byte a dimension, for an index that is read whole. Raises Failure without the model."""
    import numpy as np

    vectors = _embedded(model, texts)
    return [np.rint(np.frombuffer(vectors[text], "<f4") * SCALE).astype("i1").tobytes() for text in texts]


def cosines(vector: bytes, others: Sequence[bytes]) -> "NDArray[np.float32]":
    """Of compact vectors."""
    import numpy as np

    among = np.frombuffer(b"".join(others), "i1").reshape(len(others), -1).astype(np.float32)
    # Not `@`, whose library would set every core spinning.
    products: NDArray[np.float32] = np.einsum("ij,j", among, np.frombuffer(vector, "i1").astype(np.float32))
    return products / np.float32(SCALE**2)


def _embedded(model: str, texts: Sequence[str]) -> dict[str, bytes]:
    """At unit length, so that a dot product is a cosine."""
    from numpy.linalg import norm

    embedder = embedding.load(model)
    # One at a time is as quick on one core, and can stand still for a click.
    vectors = ((text, vector) for text in texts for vector in embedder.embed([text]))
    return {text: (vector / (norm(vector) or 1)).astype("<f4").tobytes() for text, vector in vectors}


def _stored(database: Database, model: str, records: Mapping[str, str]) -> dict[str, bytes]:
    with database.read() as session:
        queries = (select(VectorRow).where(VectorRow.name.in_(names)) for names in _batches(list(records)))
        rows = (row for query in queries for row in session.scalars(query))
        return {row.name: row.vector for row in rows if row.made_from == digest([model, records[row.name]])}


def _store(database: Database, model: str, records: Mapping[str, str], vectors: Mapping[str, bytes]) -> None:
    for names in _batches(list(records)):
        with database.write() as session:
            # A record may have been erased while its vector was being made.
            for name in session.scalars(select(RecordRow.name).where(RecordRow.name.in_(names))).all():
                text = records[name]
                session.merge(VectorRow(name=name, made_from=digest([model, text]), vector=vectors[text]))


def _batches(names: Sequence[str]) -> Iterator[Sequence[str]]:
    return (names[start : start + BATCH] for start in range(0, len(names), BATCH))
