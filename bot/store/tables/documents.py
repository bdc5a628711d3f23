"""The index of the repositories' documents, which can be made again from their default branches."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import NEVER_REUSE_IDS, Id, Row


class DocumentSourceRow(Row):
    """A repository whose documents are indexed."""

    __tablename__ = "document_sources"

    key: Mapped[str] = mapped_column(primary_key=True)
    """A hash of where it is, and of the patterns that name its requirement documents."""
    commit: Mapped[str | None]
    """The latest whose documents have all been read."""


class DocumentRow(Row):
    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("source", "path"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    source: Mapped[str] = mapped_column(ForeignKey("document_sources.key", ondelete="CASCADE"))
    path: Mapped[str]
    blob: Mapped[str]
    kind: Mapped[str | None]
    """None for one that is not text, or holds one of our own records. Nothing of its text is kept."""
    title: Mapped[str | None]
    status: Mapped[str | None]
    retired: Mapped[bool] = mapped_column(default=False)
    url: Mapped[str | None]


class ParagraphRow(Row):
    __tablename__ = "paragraphs"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    model: Mapped[str] = mapped_column(default="", index=True)
    """A hash of the name of the model that made the vector."""
    vector: Mapped[bytes | None]
    position: Mapped[int]
    line: Mapped[int]
    heading: Mapped[str]
    text: Mapped[str]
    terms: Mapped[str]
    """What it is found by, with a space on each side of each term."""
    url: Mapped[str | None]
