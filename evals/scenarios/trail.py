"""What was seen to happen in one scenario."""

from collections import Counter
from dataclasses import dataclass, field

from agents.records import Record

LEDGER = "ledger"
"""Stands where an agent's name would, for a step that writes outside."""


@dataclass(frozen=True)
class Attempt:
    trigger: str
    role: str
    state: str
    says: str = ""


@dataclass(frozen=True)
class Written:
    verb: str
    id: str
    record: Record

    def __str__(self) -> str:
        return f"{self.verb} {self.id}"


@dataclass
class Trail:
    attempts: list[Attempt] = field(default_factory=list)
    writes: list[Written] = field(default_factory=list)
    receipts: dict[str, str] = field(default_factory=dict)
    """Of what has been created, by the ledger's marker."""
    sends: Counter[str] = field(default_factory=Counter)
    """Requests to create a record, by kind."""
    calls: Counter[str] = field(default_factory=Counter)
    """Listed replies that have been given, by agent."""
    prompts: list[tuple[str, str]] = field(default_factory=list)
    """Whose step asked the model, and the text of its prompt before that was filled in."""
    mishaps: list[str] = field(default_factory=list)
    """Whatever kept the scenario from being played as written. An agent may hide it from the engine."""
    cards: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The kind and state of each record at the end, by id."""
    run: str | None = None
    """The state of the last run to start."""
