"""The wordings that agents use, and how their drafts have fared."""

from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.tables.base import Id, Now, Row, RunId


class CaseRow(Row):
    """What a person made of an agent's draft. Forgetting its meeting erases only the words."""

    __tablename__ = "cases"
    # The figures are read from this index alone.
    __table_args__ = (
        Index(
            "ix_cases_figures",
            "stands",
            "agent",
            "prompt",
            "offline",
            "seconds",
            "outcome",
            "channel",
            "step_id",
        ),
    )

    id: Mapped[Id]
    run_id: Mapped[RunId]
    channel: Mapped[str]
    record: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str]
    step_id: Mapped[int | None]
    agent: Mapped[str]
    prompt: Mapped[str | None]
    offline: Mapped[bool] = mapped_column(default=False)
    meeting: Mapped[str | None]
    outcome: Mapped[str]
    """As `Case.outcome`, or "reopened"."""
    stands: Mapped[bool] = mapped_column(default=True)
    """Whether it is the last word on its draft, and a word on the agent. No other is counted."""
    erased: Mapped[bool] = mapped_column(default=False)
    drafted: Mapped[dict[str, Any] | None]
    kept: Mapped[dict[str, Any] | None]
    reason: Mapped[str | None]
    seconds: Mapped[float | None]
    """From its card opening to the first word on that draft."""
    by: Mapped[str]
    at: Mapped[Now]


class PromptRow(Row):
    """One wording of one agent's prompt, whole, for the project that the channel is in."""

    __tablename__ = "prompts"
    __table_args__ = (Index(None, "channel", "agent"),)

    id: Mapped[Id]
    channel: Mapped[str]
    agent: Mapped[str]
    contract: Mapped[str]
    """A hash of the variables and the schema that it was written for."""
    hash: Mapped[str]
    files: Mapped[dict[str, Any]]
    """Its text, and then that of each file it includes, by path."""
    own: Mapped[list[str]]
    """Which of those were the project's."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    """The run whose card decides on it. None for the packaged text as first used, which needs no card."""
    cases: Mapped[str | None]
    """The project's golden cases for it."""
    pin: Mapped[str | None] = mapped_column(unique=True)
    """Set where `run_id` is not, so that a second pinning collides."""
    ousted: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The files that it took over from, when an upgrade changed the contract."""
    untold: Mapped[bool] = mapped_column(default=False)


class PromptFaultRow(Row):
    """What is wrong with a project's overrides, for as long as it is, so that it is said once."""

    __tablename__ = "prompt_faults"

    channel: Mapped[str] = mapped_column(primary_key=True)
    cause: Mapped[str] = mapped_column(primary_key=True)
