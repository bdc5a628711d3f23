"""A proposed change to a Mermaid diagram."""

from difflib import unified_diff

from agents.records import Card, Record
from agents.text.markdown import fenced, literal

ON_CARD = 2000


class DiagramChange(Record, frozen=True):
    kind = "diagram change"
    prefix = "DIA"
    plural = "Diagram changes"

    repository: str
    path: str
    position: int
    """Its place among the file's diagrams, from 0."""
    before: str
    after: str
    reason: str
    adr: str
    title: str
    """The ADR's title."""
    branch: str
    thread: str | None = None

    @property
    def diff(self) -> str:
        rows = list(unified_diff(self.before.split("\n"), self.after.split("\n"), n=2, lineterm=""))
        return "\n".join("…" if row.startswith("@@") else row for row in rows[3:])

    def card(self) -> Card:
        cut = len(self.diff) > ON_CARD
        return Card(
            self.reason or f"Redraw the diagram for {self.adr}.",
            facts=(("For", f"{self.adr}, {self.title}"), ("File", f"{self.path} in {self.repository}")),
            code=self.diff[:ON_CARD] + "\n… The rest is under Read it all." * cut,
            does=f"pushes a branch to {self.repository}, with a pull request if that is on GitHub",
        )

    def document(self) -> str | None:
        return f"# {literal(self.path)}\n\n{fenced(self.diff)}\n" if len(self.diff) > ON_CARD else None
