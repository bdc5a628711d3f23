"""A requirement, and the note that gives its priority."""

from typing import Annotated, Any, Literal, Self

from agents.records import Card, Editable, Note, Record
from agents.records.item import Item

RequirementType = Literal["functional", "non-functional", "constraint", "goal"]
Level = Literal["P0", "P1", "P2"]

P0 = "P0 goes ahead of all other work, so it needs an approval of its own."


class Requirement(Item, frozen=True):
    kind = "requirement"
    prefix = "REQ"
    plural = "Requirements"

    type: Annotated[RequirementType, Editable("Type")] = "functional"
    priority: Annotated[Level | None, Editable("Priority")] = None
    """The priority that a person has set, to overrule the classifier."""

    def card(self) -> Card:
        return Card(self.text, labels=(self.type, self.priority) if self.priority else (self.type,))

    def edited(self, changes: dict[str, Any]) -> Self:
        requirement = super().edited(changes)
        others = tuple(warning for warning in requirement.warnings if warning != P0)
        warnings = (*others, P0) if requirement.priority == "P0" else others
        return requirement.model_copy(update={"warnings": warnings})


class Priority(Note, frozen=True):
    kind = "priority"

    level: Level | None
    """The priority, or None if the model skipped the draft."""
    reason: str = ""

    @property
    def finding(self) -> str:
        return self.level or "not checked"

    def card(self) -> Card:
        if self.level is None:
            return Card("No priority was given.")
        facts = ((f"Why {self.level}", self.reason),) if self.reason else ()
        return Card(f"Priority {self.level}", labels=(self.level,), facts=facts)

    def suggestion(self, field: str) -> str | None:
        return self.level if field == "priority" else None

    def applies_to(self, draft: Record) -> bool:
        return not (isinstance(draft, Requirement) and draft.priority)
