"""What a review of a change comes to."""

from typing import Literal

from agents.records import Card, Record


class Review(Record, frozen=True):
    kind = "review"
    prefix = "REV"
    plural = "Reviews"
    on_reject = "repeat"

    commit: str
    summary: str
    blockers: int
    nits: int

    def card(self) -> Card:
        return Card(self.summary)


class Finding(Record, frozen=True):
    kind = "finding"
    prefix = "FND"
    plural = "Findings"
    on_reject = "drop fix"

    severity: Literal["blocker", "nit"]
    path: str
    line: int
    text: str
    confidence: float

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker"

    def card(self) -> Card:
        return Card(
            self.text, labels=(self.severity, f"{self.path}:{self.line}", f"confidence {self.confidence:g}")
        )
