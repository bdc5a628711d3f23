"""What people made of the agents' drafts. Each approval, edit and rejection is kept as a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agents.records import Record

Outcome = Literal["approved", "edited", "rejected", "added", "restored"]
"""What a person did with a draft.

Approved means as it was drafted. Added and restored are what the agent missed, or wrongly set aside.
"""


@dataclass(frozen=True)
class Case:
    id: str
    """The record's id."""
    run: int
    step: int | None
    own: bool
    """Whether it was in this channel. The words of any other are not to be shown here."""
    agent: str
    prompt: str | None
    outcome: Outcome
    drafted: Record | None
    """The agent's draft, or None if a person added the record."""
    kept: Record | None
    """The record as the person left it, unless they rejected it."""
    reason: str | None
    at: float
    meeting: str | None = None
    """The id of its meeting, if it came from one. Whatever repeats the case's words draws on that."""


class Cases(Protocol):
    def latest(self, limit: int, agent: str | None = None) -> Sequence[Case]:
        """Return the project's cases, newest first: the last for each draft, unless its words have been
        erased.
        """

    def corrections(self, limit: int) -> Sequence[Case]:
        """Return the latest cases in which a model got one of this channel's meetings wrong."""
