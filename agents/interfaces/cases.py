"""What people made of the agents' drafts. Each approval, edit and rejection is kept as a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agents.records import Record

Outcome = Literal["approved", "edited", "rejected", "added", "restored"]
"""Approved means as it was drafted. Added and restored are what the agent missed, or wrongly set aside."""


@dataclass(frozen=True)
class Case:
    id: str
    """The record's."""
    run: int
    step: int | None
    own: bool
    """Whether it was in this channel. The words of any other are not to be shown here."""
    agent: str
    prompt: str | None
    outcome: Outcome
    drafted: Record | None
    """None if a person added it."""
    kept: Record | None
    """As the person left it, unless they rejected it."""
    reason: str | None
    at: float
    meeting: str | None = None
    """MTG-001, if it came of one. Whatever repeats the case's words draws on that."""


class Cases(Protocol):
    def latest(self, limit: int, agent: str | None = None) -> Sequence[Case]:
        """The project's, newest first: the last word on each draft, unless its words have been erased."""

    def corrections(self, limit: int) -> Sequence[Case]:
        """Those of them in which a model got one of this channel's meetings wrong."""
