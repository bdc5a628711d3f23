"""A review of a change, and its findings."""

from collections.abc import Collection
from typing import Literal, Self

from agents.records import Card, Record

SURE = 0.8
"""The least confidence at which a finding is kept."""

ERASED = "It rested on a record that has been erased with its meeting."

By = Literal["reviewer", "tests", "docs", "architecture", "decisions", "requirements"]
Meets = Literal["yes", "partly", "no", "unknown"]
Severity = Literal["blocker", "nit"]

READ_RECORDS: tuple[By, ...] = ("architecture", "decisions", "requirements")
"""The checks that are told more of the project than the repository holds."""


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
    overruled: int = 0
    """How many were dropped for repeating one that a person had rejected."""
    by: By = "reviewer"
    meets: Meets | None = None
    """Whether the change does what its ticket asks. None if it has no ticket."""
    meets_because: str = ""
    against: str = ""
    """A hash of the words that `meets` was judged by."""
    carries_out: tuple[str, ...] = ()
    """The ids of the decisions that the change was found to put into effect."""
    idle: bool = False
    """Whether there was nothing to check.

    It is still a result, so that earlier commits' findings are withdrawn.
    """

    @property
    def quiet(self) -> bool:
        return self.idle

    def card(self) -> Card:
        dropped = {f"under confidence {SURE}": self.doubtful, "rejected before": self.overruled}
        facts = {
            "Meets its ticket": self.meets and f"{self.meets.capitalize()}. {self.meets_because}".strip(),
            "Dropped": ", ".join(f"{count} {why}" for why, count in dropped.items() if count),
        }
        labels = (self.by, self.commit[:7], f"blockers: {self.blockers}", f"nits: {self.nits}")
        return Card(self.summary, labels=labels, facts=tuple((k, said) for k, said in facts.items() if said))


class Finding(Record, frozen=True):
    kind = "finding"
    prefix = "FND"
    plural = "Findings"
    on_reject = "drop fix"

    severity: Severity
    path: str
    line: int
    text: str
    confidence: float | None = None
    """The model's confidence, if a model gave one."""
    commit: str = ""
    """The commit that was reviewed."""
    by: By = "reviewer"
    anchor: str = ""
    around: tuple[str, ...] = ()
    """Hashes of its line and of those near it, by which its place is known once the numbers have moved."""
    grounds: tuple[str, ...] = ()
    """What it rests on, where code knows: one of code's own checks, or the lines of a document."""
    cites: str = ""
    """The id of the decision or requirement that its text quotes."""

    @property
    def draws_on(self) -> Collection[str]:
        return (self.cites,) if self.cites else ()

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"text": ERASED})

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker"

    @property
    def point(self) -> tuple[str, str]:
        """What it says, which stays the same when its line moves."""
        return self.path, self.text.casefold()

    def card(self) -> Card:
        sure = () if self.confidence is None else (f"confidence {self.confidence:g}",)
        return Card(self.text, labels=(self.by, self.severity, f"{self.path}:{self.line}", *sure))
