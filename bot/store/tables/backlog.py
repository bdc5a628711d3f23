"""The index of each tracker's issues, which can be read again from the tracker."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import NEVER_REUSE_IDS, Id, Row


class BacklogRow(Row):
    """How far the issues of one home have been read. Projects that share the home share this."""

    __tablename__ = "backlogs"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    home: Mapped[str] = mapped_column(unique=True)
    """In lower case."""
    service: Mapped[str]
    """Whose cursors these are. A team may take its key along to another tracker."""
    cursor: Mapped[str | None]
    behind: Mapped[bool] = mapped_column(default=True)
    """Whether more pages are waiting at the cursor."""
    sweep_cursor: Mapped[str | None]
    sweep_began_at: Mapped[float] = mapped_column(default=0)
    swept_at: Mapped[float | None]
    """When every issue was last read to the end. None until the index is filled."""
    trouble: Mapped[str | None]
    """Why the last request failed."""
    late_since: Mapped[float | None]
    """Since when no request has reached the end of the changes."""
    wait_until: Mapped[float] = mapped_column(default=0)
    version: Mapped[int] = mapped_column(default=0)
    """Raised whenever an issue comes, changes or goes."""


class IssueRow(Row):
    """An issue as it was last seen. A restricted one has a row, with no words, only if a record is there."""

    __tablename__ = "issues"
    __table_args__ = (
        Index(None, "backlog_id", "model", "version"),
        Index(None, "backlog_id", "assignee_name", "assignee"),
        Index(None, "backlog_id", "is_parent"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    backlog_id: Mapped[int] = mapped_column(ForeignKey("backlogs.id", ondelete="CASCADE"))
    lookup: Mapped[str] = mapped_column(unique=True)
    """The key in lower case."""
    key: Mapped[str]
    url: Mapped[str]
    status: Mapped[str]
    done: Mapped[bool]
    restricted: Mapped[bool]
    assignee: Mapped[str | None]
    assignee_name: Mapped[str | None]
    type: Mapped[str]
    is_parent: Mapped[bool]
    updated_at: Mapped[float]
    seen_at: Mapped[float]
    model: Mapped[str]
    """A hash of the name of the model that made the vector. Empty while there is none."""
    version: Mapped[int]
    """The backlog's, when the vector was made."""
    vector: Mapped[bytes | None]
    terms: Mapped[bytes | None]
    title: Mapped[str]
    description: Mapped[str]
    """Its beginning, less the part that the bot wrote."""
