"""A proposed change to the status of an ADR, in a repository that the new ADR is not published to."""

from agents.code.documents import adr_label
from agents.records import Card, Record


class AdrMark(Record, frozen=True):
    kind = "ADR status change"
    prefix = "SUP"
    plural = "Superseded ADRs"

    repository: str
    path: str
    by: str
    """The id of the ADR that supersedes it."""
    branch: str

    @property
    def label(self) -> str:
        return adr_label(self.path)

    def card(self) -> Card:
        return Card(
            f"Mark {self.label} as superseded by {self.by}. Only its status changes.",
            facts=(("File", f"{self.path} in {self.repository}"),),
            does=f"pushes a branch to {self.repository}, with a pull request if that is on GitHub",
        )
