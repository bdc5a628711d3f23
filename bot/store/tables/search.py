"""Indexes for search and the reports, all of which can be made again from the records and transcripts."""

import datetime as dt

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import NEVER_REUSE_IDS, Id, RecordName, Row


class VectorRow(Row):
    """A record's meaning, as the similarity model has it."""

    __tablename__ = "vectors"

    name: Mapped[RecordName]
    made_from: Mapped[str]
    """A hash of the model's name and the text."""
    vector: Mapped[bytes]
    revision: Mapped[str | None]
    """The model and the record's hash when it was last checked, so that SQL can tell that it still holds."""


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


class ReportLineRow(Row):
    """One line of a standing report. The columns up to `record_id` put the lines in order."""

    __tablename__ = "report_lines"
    __table_args__ = (
        Index(
            "ix_report_lines_in_order",
            "scope",
            "list",
            "rank",
            "label",
            "held",
            "run_id",
            "record_id",
            "since",
        ),
    )

    id: Mapped[Id]
    scope: Mapped[str]
    """A hash of the channels whose records the report covers."""
    list: Mapped[str]
    rank: Mapped[int]
    label: Mapped[str]
    held: Mapped[dt.date]
    run_id: Mapped[int]
    record_id: Mapped[int]
    about: Mapped[str] = mapped_column(ForeignKey("records.name", ondelete="CASCADE"), index=True)
    since: Mapped[dt.date]
    text: Mapped[str]


class ReportedRunRow(Row):
    """The version of a run that its report lines were made from."""

    __tablename__ = "reported_runs"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    scope: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int]
    rules: Mapped[str]
    """A hash of what else the lines depend on: the release, and what the project has been given."""
    names: Mapped[list[str]]
    """Its records and all that were linked to them, whose lines a change of the run may affect."""
