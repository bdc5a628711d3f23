"""A run, its steps, and what they spent and kept."""

import datetime as dt

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import (
    NEVER_REUSE_IDS,
    Id,
    Now,
    Row,
    RunId,
    RunState,
    StepState,
)

UNASKED = "countersign"
"""Who started a run that no person asked for."""
ARRIVED = "arrived "
"""Begins the origin of a meeting that came from Zoom, Meet or the webhook."""
DELAYED_AFTER = 60
"""Seconds."""


class RunRow(Row):
    """What one upload or command set off."""

    __tablename__ = "runs"
    __table_args__ = (
        UniqueConstraint("channel", "content"),
        Index(None, "state", "version"),
        Index(None, "thread", "channel"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    origin: Mapped[str | None] = mapped_column(unique=True)
    """The delivery that started it, so that a second copy starts nothing."""
    channel: Mapped[str]
    thread: Mapped[str | None]
    """None if the run's own status message heads its thread."""
    file: Mapped[str | None] = mapped_column(index=True)
    content: Mapped[str | None]
    """A hash of the uploaded words, or of the task while it is under way."""
    sketch: Mapped[str | None]
    """A few checksums of a meeting's phrases. They outlast `forget`, so that it does not arrive again."""
    started_by: Mapped[str]
    started_at: Mapped[Now] = mapped_column(index=True)
    held: Mapped[dt.date] = mapped_column(index=True)
    """The day of its meeting, or else the day it began. Records replace one another in this order."""
    occasion: Mapped[bool] = mapped_column(default=False)
    """A digest, an answer or the like, which nobody counts as a meeting."""
    before_recaps: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it is from a version that posted a card for each item. Its thread stays that way."""
    state: Mapped[RunState] = mapped_column(default="active")
    stopped_by: Mapped[str | None]
    budget_from: Mapped[float] = mapped_column(default=0)
    """Dollars spent when a person last pressed Continue."""
    version: Mapped[int] = mapped_column(default=0)
    undrawn: Mapped[bool] = mapped_column(default=True, index=True)

    @property
    def by_a_person(self) -> bool:
        return self.started_by != UNASKED

    @property
    def arrived(self) -> bool:
        return (self.origin or "").startswith(ARRIVED)


class TranscriptRow(Row):
    __tablename__ = "transcripts"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    body: Mapped[str]


class LegRow(Row):
    """One trigger's route, walked for one subject. A run has a leg for its start, and one per approval."""

    __tablename__ = "legs"
    __table_args__ = (UniqueConstraint("subject", "trigger"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    trigger: Mapped[str]
    subject: Mapped[str]
    subject_hash: Mapped[str]
    finished: Mapped[bool] = mapped_column(default=False)
    """Agents that a later release adds to the route leave a finished leg alone."""


class StepRow(Row):
    """One attempt. Steps are matched to their route by name, so a route may change while runs are open."""

    __tablename__ = "steps"
    __table_args__ = (UniqueConstraint("leg_id", "name", "attempt"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    leg_id: Mapped[int] = mapped_column(ForeignKey("legs.id"))
    name: Mapped[str]
    attempt: Mapped[int]
    position: Mapped[int]
    agent: Mapped[str | None]
    """None for an outside write."""
    task: Mapped[int | None]
    fixes: Mapped[list[str]]
    """The steps whose blockers this one deals with."""
    state: Mapped[StepState] = mapped_column(index=True)
    says: Mapped[str | None]
    """Why it stopped, the question it asks, or the receipt of its write."""
    asked_by: Mapped[str | None]
    remark: Mapped[str | None]
    question: Mapped[str | None]
    """What the remark answers."""
    afresh: Mapped[bool]
    """Reuse no saved reply; for a write, send although an earlier attempt may have arrived."""
    starts: Mapped[int] = mapped_column(default=0)
    prompt: Mapped[str | None]
    model: Mapped[str | None]
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]
    waiting_since: Mapped[float | None]
    """When it first met a passing fault. It stays queued between tries, and `says` has the cause."""
    retry_at: Mapped[float | None]
    blocked_by: Mapped[int | None]
    """The step of another run that it last had to wait for. It stays queued meanwhile."""
    blocked_since: Mapped[float | None]

    @property
    def waiting(self) -> bool:
        """Whether it is between tries at a failing service, or in one."""
        return self.waiting_since is not None and self.state in ("queued", "running")

    @property
    def delayed(self) -> bool:
        """Whether it has waited so long that people should get what there is without it."""
        return self.waiting and (self.retry_at or 0) - (self.waiting_since or 0) > DELAYED_AFTER


class CallRow(Row):
    """One request to a model. Until it settles, `usd` is the most that it can cost."""

    __tablename__ = "calls"

    id: Mapped[Id]
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    step_id: Mapped[int | None] = mapped_column(ForeignKey("steps.id"), index=True)
    file_hash: Mapped[str | None]
    """Names the file whose layout was asked for, until its meeting has a run to charge."""
    model: Mapped[str]
    at: Mapped[Now] = mapped_column(index=True)
    settled: Mapped[bool] = mapped_column(default=False)
    usd: Mapped[float]
    usd_so_far: Mapped[float | None]
    """What it was last known to have cost. If the bot stops before it settles, that is its cost."""
    input_tokens: Mapped[int | None]
    output_tokens: Mapped[int | None]


class ReplyRow(Row):
    """A validated model reply. Each run that uses one has its own copy, which is erased with it."""

    __tablename__ = "replies"

    id: Mapped[Id]
    run_id: Mapped[RunId]
    step_id: Mapped[int] = mapped_column(ForeignKey("steps.id"))
    request: Mapped[str] = mapped_column(index=True)
    body: Mapped[str]


class CheckpointRow(Row):
    """A tool loop's conversation and files so far, from which a later attempt carries on."""

    __tablename__ = "notebooks"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]


class SteerRow(Row):
    """What someone wrote in a run's thread, for its tool loops or for a card."""

    __tablename__ = "steering"
    __table_args__ = (UniqueConstraint("run_id", "origin"),)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    origin: Mapped[str]
    by: Mapped[str]
    text: Mapped[str]
    for_card: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether a feature shows it on a card. No tool loop is given such a reply."""


class AuditRow(Row):
    """Who did what, and when. It holds no meeting text, so it outlasts `forget`."""

    __tablename__ = "audit"

    id: Mapped[Id]
    at: Mapped[Now] = mapped_column(index=True)
    run_id: Mapped[int] = mapped_column(index=True)
    """No foreign key: the run of a check that said nothing is cleaned up, and this stays."""
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]
