"""The record of what happened in one scenario."""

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
class RecordedWrite:
    verb: str
    id: str
    record: Record

    def __str__(self) -> str:
        return f"{self.verb} {self.id}"


@dataclass
class Trace:
    attempts: list[Attempt] = field(default_factory=list)
    writes: list[RecordedWrite] = field(default_factory=list)
    receipts: dict[str, str] = field(default_factory=dict)
    """The receipts of what has been created, by the ledger's marker."""
    sends: Counter[str] = field(default_factory=Counter)
    """How many requests there were to create a record, by kind."""
    calls: Counter[str] = field(default_factory=Counter)
    """How many of its listed replies each agent has been given."""
    prompts: list[tuple[str, str]] = field(default_factory=list)
    """Each agent that asked the model, with its prompt's text before that was filled in."""
    errors: list[str] = field(default_factory=list)
    """Whatever kept the scenario from running as written. An agent may hide it from the engine."""
    cards: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The kind and state of each record at the end, by id."""
    run: str | None = None
    """The state of the last run to start."""
