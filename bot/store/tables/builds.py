"""What has been merged for each decision and requirement. No row holds a meeting's words."""

from typing import Literal

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import Id, RecordName, Row

Basis = Literal["shipped", "named", "adr", "review"]


class BuildRow(Row):
    """A merged pull request that was built on a record."""

    __tablename__ = "builds"

    record: Mapped[RecordName]
    repo: Mapped[str] = mapped_column(primary_key=True)
    """acme/api, in lower case."""
    number: Mapped[int] = mapped_column(primary_key=True)
    basis: Mapped[Basis] = mapped_column(String)
    """How that is known."""


class BuiltFileRow(Row):
    """A file that such a pull request changed."""

    __tablename__ = "built_files"
    __table_args__ = (Index(None, "repo", "path"),)

    record: Mapped[RecordName]
    repo: Mapped[str] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)


class LinkedTestRow(Row):
    """A test that such a pull request added or changed, under its present name."""

    __tablename__ = "linked_tests"
    __table_args__ = (Index(None, "repo", "path"),)

    id: Mapped[Id]
    record: Mapped[str] = mapped_column(ForeignKey("records.name", ondelete="CASCADE"), index=True)
    repo: Mapped[str]
    number: Mapped[int]
    path: Mapped[str]
    name: Mapped[str]
    removed_by: Mapped[int | None]
    """The number of the pull request that has deleted it."""
