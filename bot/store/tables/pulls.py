"""The pull requests of the projects' repositories, as last seen. All can be read again from there."""

from sqlalchemy import ForeignKeyConstraint, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from agents.interfaces.memory import ELSEWHERE, REVERTED
from bot.store.tables.base import Row


class FollowedRow(Row):
    """How far a repository's pull requests have been read."""

    __tablename__ = "followed"

    repo: Mapped[str] = mapped_column(primary_key=True)
    """acme/api, in lower case."""
    read_to: Mapped[float]
    """The time of the latest change seen, by the forge's clock."""
    homes: Mapped[str]
    """A hash of the trackers and repositories whose keys were looked for."""


class TeamPullRow(Row):
    """Anyone's pull request. The columns from `number` to `into_default` are those of `PullDetails`."""

    __tablename__ = "team_pulls"
    __table_args__ = (
        Index(None, "repo", "state", "moved_at"),
        Index(None, "repo", "state", "examined"),
        Index(None, "repo", "author", "state", "moved_at"),
    )

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    url: Mapped[str]
    state: Mapped[str]
    draft: Mapped[bool]
    title: Mapped[str]
    description: Mapped[str]
    """Kept only while it is open, for its review."""
    author: Mapped[str]
    branch: Mapped[str]
    head: Mapped[str]
    into: Mapped[str]
    fork: Mapped[bool]
    stranger: Mapped[bool]
    updated_at: Mapped[float]
    opened_at: Mapped[float]
    ended_at: Mapped[float | None]
    merge_commit: Mapped[str | None]
    into_default: Mapped[bool]
    key: Mapped[str]
    """acme/api#12, as countersign.toml spells the repository."""
    ours: Mapped[bool]
    """Whether the bot opened it. Its words are then left out, as they may quote a meeting."""
    hotfix: Mapped[bool] = mapped_column(default=False)
    """Whether `into` is the base branch that `/ship` was given."""
    reverted: Mapped[bool] = mapped_column(default=False)
    """Whether a later one has undone its merge."""
    moved_at: Mapped[float]
    """When it was seen to be opened, merged or closed."""
    examined: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it has been read, since its merge, for the records that it was built on and for its tests."""

    @property
    def status(self) -> str:
        """How it stands. It is "merged" only while its work is where that is meant to end up."""
        if self.state != "merged":
            return "draft" if self.draft and self.state == "open" else self.state
        if self.reverted:
            return REVERTED
        return "merged" if self.into_default or self.hotfix else ELSEWHERE


class PullNameRow(Row):
    """An issue or a record that a pull request is for. A stranger's has none until it is merged."""

    __tablename__ = "pull_names"
    __table_args__ = (
        ForeignKeyConstraint(
            ["repo", "number"], ["team_pulls.repo", "team_pulls.number"], ondelete="CASCADE"
        ),
    )

    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True, index=True)
    """A key or an id in lower case: task-12, acme/api#7, req-007 or adr-0004."""


class AuthorRow(Row):
    """Someone on the team who has opened a pull request."""

    __tablename__ = "authors"

    repo: Mapped[str] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    """The full name in their profile, or empty."""
