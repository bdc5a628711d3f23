"""What has come from Slack, forges and trackers, and what has been written there."""

import time
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import (
    Now,
    RecordName,
    Row,
    RunId,
)


class InboxRow(Row):
    """An event, stored before it is acknowledged. The key outlives the body, and stops later copies."""

    __tablename__ = "inbox"

    key: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str | None]
    due: Mapped[float | None] = mapped_column(index=True)
    """None once it has been dealt with."""
    tries: Mapped[int] = mapped_column(default=0)
    at: Mapped[Now]


class CursorRow(Row):
    """How far the bot has read a channel that it is in."""

    __tablename__ = "cursors"

    channel: Mapped[str] = mapped_column(primary_key=True)
    joined_at: Mapped[float]
    """Nothing from before this is handled."""
    read_to: Mapped[float]


class CatchUpRow(Row):
    """One row: how far the bot has caught up with the workspace as a whole."""

    __tablename__ = "catch_up"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    began_at: Mapped[Now]
    """When this database first served a release that catches up."""
    tried_at: Mapped[float | None]
    listed_at: Mapped[float | None]
    """When every channel that the bot was in last had a cursor."""
    checked_to: Mapped[int] = mapped_column(default=0)
    """The run whose file was checked last, of the old ones that take turns."""


class IntentRow(Row):
    """The ledger: one row for each thing created outside, written before it is sent."""

    __tablename__ = "intents"

    key: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    marker: Mapped[str]
    claimed_at: Mapped[float]
    receipt: Mapped[str | None] = mapped_column(index=True)
    """None while the outcome is unknown."""
    content: Mapped[str | None]
    """A hash of what it holds now."""

    @staticmethod
    def of(name: str) -> str:
        """A record's key. It leaves out the attempt and the revision, so that a second write updates."""
        return f"write {name}"


class PlaceRow(Row):
    """Where a record went outside, and how it was last seen there."""

    __tablename__ = "places"

    name: Mapped[RecordName]
    key: Mapped[str]
    """TASK-12, acme/api#7 or ADR-0004."""
    lookup: Mapped[str] = mapped_column(index=True)
    """The key in lower case."""
    url: Mapped[str | None]
    status: Mapped[str | None]
    done: Mapped[bool] = mapped_column(default=False)
    moved_at: Mapped[Now] = mapped_column(onupdate=time.time, index=True)


class PageRow(Row):
    """A record's file in git. It outlasts the record, so that the file of an erased one can be removed."""

    __tablename__ = "pages"
    __table_args__ = (UniqueConstraint("archive", "number"),)

    archive: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[RunId]
    path: Mapped[str]
    number: Mapped[int | None]
    """An ADR's."""
    sent_as: Mapped[str | None]
    """The path that it had when it was last written."""
    offered: Mapped[str | None]
    """A hash of what was last asked for it, so that nobody is asked twice."""
    offered_on: Mapped[str | None]
    """The branch."""
    seen_at: Mapped[str | None]
    """The default branch's commit at the last look. The rest is about the file there."""
    blob: Mapped[str | None]
    stamp: Mapped[str | None]
    wording: Mapped[str | None]
    """With `stamp`, as it was last taken in."""
    trouble: Mapped[str | None]
    """Why it can't be taken in."""
    marked: Mapped[dict[str, Any] | None]
    """By path, the status that each of the team's ADRs had before this one superseded it."""


class ProposalRow(Row):
    """The latest branch on which a meeting's files were offered."""

    __tablename__ = "proposals"

    archive: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    branch: Mapped[str]
    head: Mapped[str | None]
    """The commit last pushed."""
    state: Mapped[str]
    """Open, merged or closed."""


class WatchRow(Row):
    """A repository whose pull requests have been looked over, for this channel's project."""

    __tablename__ = "watches"

    channel: Mapped[str] = mapped_column(primary_key=True)
    repo: Mapped[str] = mapped_column(primary_key=True)
    """acme/api, in lower case."""


class PullRow(Row):
    """Someone's pull request, as it was last seen."""

    __tablename__ = "pulls"
    __table_args__ = (Index(None, "channel", "repo", "open"), Index(None, "run_id", "channel", "repo"))

    channel: Mapped[str] = mapped_column(primary_key=True)
    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    """None if it was passed over as old."""
    gist: Mapped[str]
    """A hash of all that its review depends on."""
    open: Mapped[bool]
    put_off: Mapped[bool] = mapped_column(default=False)
    """Its review starts once the pushes have stopped, and others have made room."""


class RedCheckRow(Row):
    """A check that has failed on a default branch, and has not passed since."""

    __tablename__ = "red_checks"

    watched: Mapped[str] = mapped_column(primary_key=True)
    """The project and the repository."""
    name: Mapped[str] = mapped_column(primary_key=True)
    origin: Mapped[str]
    """Of the run that triages it, which the checks of one breakage share."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    """None until that has started."""
