"""The result of checking a draft against the repositories' documents."""

from typing import Literal

from agents.records import Card, Note, Section
from agents.records.citation import Citation


class Drift(Note, frozen=True):
    kind = "drift"

    verdict: Literal["no conflict", "in conflict", "not checked"]
    unread: str = ""
    """Which documents it was not checked against, and why."""
    cited: tuple[Citation, ...] = ()
    """The lines that its warnings quote."""

    @property
    def finding(self) -> str:
        return self.verdict

    @property
    def conflict(self) -> bool:
        return self.verdict == "in conflict"

    def card(self) -> Card:
        links = tuple((one.cite,) for one in self.cited if one.url)
        return Card(
            self.verdict,
            facts=(("Architecture check", self.unread),) if self.unread else (),
            sections=(Section(title="Conflicts with", facts=links),) if links else (),
        )
