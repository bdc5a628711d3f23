"""What was drafted, what people decided on it, and how records bear on one another."""

from typing import Any, cast

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from agents.interfaces.memory import Link
from agents.records import Weight
from bot.store.tables.base import (
    NEVER_REUSE_IDS,
    Id,
    Now,
    RecordId,
    RecordName,
    RecordState,
    Row,
    RunId,
    Sentences,
    Verdict,
)


class ReviewRow(Row):
    """One person's decision on one revision, with the notes and warnings that they were shown."""

    __tablename__ = "reviews"

    id: Mapped[Id]
    record_id: Mapped[RecordId]
    hash: Mapped[str]
    shown: Mapped[str]
    notes: Mapped[list[int]]
    warnings: Mapped[list[str]]
    withheld: Mapped[Sentences]
    """The sentences that they were not shown."""
    verdict: Mapped[Verdict]
    reason: Mapped[str | None]
    by: Mapped[str]
    at: Mapped[Now] = mapped_column(index=True)


class RecordRow(Row):
    """A record of any kind, at its latest revision."""

    __tablename__ = "records"
    __table_args__ = (Index(None, "kind", "state", "run_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    """REQ-007."""
    kind: Mapped[str]
    run_id: Mapped[RunId]
    leg_id: Mapped[int | None] = mapped_column(ForeignKey("legs.id"))
    step_id: Mapped[int | None] = mapped_column(ForeignKey("steps.id"))
    state: Mapped[RecordState]
    """Subjects and notes are "given": they have no review of their own."""
    gate: Mapped[bool] = mapped_column(default=False)
    waits_since: Mapped[float | None] = mapped_column(index=True)
    """Set while it is an open gate that is key, and that a person could approve."""
    weight: Mapped[Weight] = mapped_column(default="key", server_default="key")
    weighed_by: Mapped[str | None]
    """Whoever overruled the agents on its weight. A person who makes it minor has skipped it."""
    withheld: Mapped[Sentences]
    """The sentences of it that a policy withholds."""
    restored: Mapped[bool] = mapped_column(default=False)
    place: Mapped[int | None]
    """Its place among the run's cards, from when it first opened."""
    body: Mapped[dict[str, Any]]
    hash: Mapped[str]
    checked_as: Mapped[str]
    """The hash that a note must be about. It differs from `hash` once an owner or a date is changed."""
    author: Mapped[str | None]
    """Whoever added or last edited it, if not an agent."""
    assigned_by: Mapped[str | None]
    """Whoever last changed its owner or its date, and nothing else."""
    offline: Mapped[bool]
    reviews: Mapped[list[ReviewRow]] = relationship(
        order_by=ReviewRow.id, lazy="joined", cascade="all, delete-orphan"
    )

    def withheld_from(self, review: ReviewRow | None) -> list[str]:
        """Return the sentences that are withheld, and those that a review did not cover."""
        return sorted({*self.withheld, *(review.withheld if review else ())})


class RevisionRow(Row):
    __tablename__ = "revisions"

    id: Mapped[Id]
    record_id: Mapped[RecordId]
    hash: Mapped[str]
    body: Mapped[dict[str, Any]]
    author: Mapped[str | None]
    at: Mapped[Now]


class LinkRow(Row):
    """Reads as a sentence: REQ-020 supersedes REQ-003."""

    __tablename__ = "links"
    __table_args__ = (Index(None, "target", "relation", "live", "source"),)

    source: Mapped[RecordName]
    relation: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)
    live: Mapped[bool]
    """False until its source is approved, and again once that is withdrawn."""

    @property
    def plain(self) -> Link:
        return Link(self.source, cast(Any, self.relation), self.target)

    def other_than(self, name: str) -> str:
        return self.target if name == self.source else self.source


class CounterRow(Row):
    __tablename__ = "counters"

    prefix: Mapped[str] = mapped_column(primary_key=True)
    last: Mapped[int]


class NameRow(Row):
    """Whom a person said that a name in a meeting means."""

    __tablename__ = "owners"

    channel: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    user: Mapped[str | None]
    """None if they are not in Slack."""
    at: Mapped[Now]


class GlossaryRow(Row):
    """A term that a channel's transcripts get wrong, with the meeting in which a person corrected it."""

    __tablename__ = "glossary"

    channel: Mapped[str] = mapped_column(primary_key=True)
    heard: Mapped[str] = mapped_column(primary_key=True)
    meant: Mapped[str]
    run_id: Mapped[RunId]
