"""Indexes, all of which can be made again from the records and transcripts."""

from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import NEVER_REUSE_IDS, Id, RecordName, Row


class VectorRow(Row):
    """A record's meaning, as the similarity model has it."""

    __tablename__ = "vectors"

    name: Mapped[RecordName]
    made_from: Mapped[str]
    """A hash of the model's name and the text."""
    vector: Mapped[bytes]


class PassageRow(Row):
    """What search can find: an approved record, or a few lines of a meeting."""

    __tablename__ = "passages"
    __table_args__ = (UniqueConstraint("run_id", "key"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    channel: Mapped[str]
    record: Mapped[str | None]
    model: Mapped[str] = mapped_column(default="", index=True)
    """A hash of the name of the model that made the vector."""
    vector: Mapped[bytes | None]
    key: Mapped[str]
    first: Mapped[int]
    last: Mapped[int]
    text: Mapped[str]
    folded: Mapped[str]
    """Without case or accents."""


class TermRow(Row):
    __tablename__ = "terms"
    __table_args__ = ({"sqlite_with_rowid": False},)

    term: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    passage_id: Mapped[int] = mapped_column(
        ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class IndexedRow(Row):
    """The version of a run that its passages were made from."""

    __tablename__ = "indexed"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    version: Mapped[int]
