"""What a review of a change comes to."""

from typing import Literal

from agents.records import Card, Record

SURE = 0.8
"""The least confidence at which a finding is kept."""


class Review(Record, frozen=True):
    kind = "review"
    prefix = "REV"
    plural = "Reviews"
    on_reject = "repeat"

    commit: str
    summary: str
    blockers: int
    nits: int
    doubtful: int = 0
    """How many findings were dropped for low confidence."""
    meets: Literal["yes", "partly", "no", "unknown"] | None = None
    meets_because: str = ""

    def card(self) -> Card:
        facts = (("Dropped", f"{self.doubtful} under confidence {SURE}"),) if self.doubtful else ()
        labels = (self.commit[:7], f"blockers: {self.blockers}", f"nits: {self.nits}")
        return Card(self.summary, labels=labels, facts=facts)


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
    commit: str = ""
    """The one that was reviewed."""

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker"

    @property
    def point(self) -> tuple[str, str]:
        """What it says, which stays the same when its line moves."""
        return self.path, self.text.casefold()

    def card(self) -> Card:
        return Card(
            self.text, labels=(self.severity, f"{self.path}:{self.line}", f"confidence {self.confidence:g}")
        )
