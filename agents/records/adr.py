"""An architecture decision record, in MADR's terms."""

from typing import Annotated, Any, Self

from agents.records import Card, Editable, Record
from agents.records.citation import Citation, supersedes_fact
from agents.text import clipped
from agents.text.markdown import literal

NOT_DISCUSSED = "Not discussed."
ON_CARD = 300
"""The most characters of each section that the card shows."""


class Adr(Record, frozen=True):
    """An architecture decision record.

    It gets its number from the repository, when it is published. An empty section was not discussed.
    """

    kind = "ADR"
    prefix = "ARC"
    plural = "Architecture decision records"

    key: str | None = "adr"
    title: Annotated[str, Editable("Title")]
    context: Annotated[str | None, Editable("Context and problem", multiline=True)] = None
    drivers: Annotated[tuple[str, ...], Editable("Decision drivers")] = ()
    options: Annotated[tuple[str, ...], Editable("Considered options")] = ()
    outcome: Annotated[str, Editable("Decision outcome", multiline=True)]
    consequences: Annotated[tuple[str, ...], Editable("Consequences")] = ()
    pros_and_cons: Annotated[tuple[str, ...], Editable("Pros and cons of the options")] = ()
    deciders: tuple[str, ...] = ()
    supersedes: tuple[Citation, ...] = ()
    """The team's own ADRs that it supersedes. Those that the bot wrote are among its `mentions`."""

    def card(self) -> Card:
        sections = {
            "Outcome": self.outcome,
            "Context": self.context or "",
            "Drivers": " · ".join(self.drivers),
            "Options": " · ".join(self.options),
            "Consequences": " · ".join(self.consequences),
            "Pros and cons": " · ".join(self.pros_and_cons),
        }
        facts = [(label, clipped(text, ON_CARD) or NOT_DISCUSSED) for label, text in sections.items()]
        deciders = [("Deciders", clipped(" · ".join(self.deciders)))] if self.deciders else []
        return Card(clipped(self.title), facts=(*facts, *deciders, *supersedes_fact(self.supersedes)))

    def edited(self, changes: dict[str, Any]) -> Self:
        # The writer's doubts were about its own wording.
        reworded = any(value != getattr(self, name) for name, value in changes.items() if name != "title")
        return super().edited(changes | ({"warnings": ()} if reworded else {}))

    def document(self) -> str:
        sections = {
            "Context and problem": _paragraphs(self.context or ""),
            "Decision drivers": _bullets(self.drivers),
            "Considered options": _bullets(self.options),
            "Decision outcome": _paragraphs(self.outcome),
            "Consequences": _bullets(self.consequences),
            "Pros and cons of the options": _bullets(self.pros_and_cons),
        }
        body = (f"## {heading}\n\n{text or NOT_DISCUSSED}" for heading, text in sections.items())
        return "\n\n".join([f"# {literal(self.title)}", *body]) + "\n"


def _paragraphs(text: str) -> str:
    return "\n\n".join(literal(line) for line in text.splitlines() if line.strip())


def _bullets(points: tuple[str, ...]) -> str:
    return "\n".join(f"- {literal(point)}" for point in points)
