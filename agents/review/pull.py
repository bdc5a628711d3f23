"""Someone's pull request, at one commit."""

from agents.records import Card, Record
from agents.workshop import Base


class Pull(Record, frozen=True):
    kind = "pull request to review"
    prefix = "PUL"
    plural = "Pull requests to review"

    repository: str
    """Its name in the project."""
    number: int
    url: str
    title: str
    description: str
    author: str
    base: Base
    """Where it left the branch that it is to be merged into."""
    head: str

    def card(self) -> Card:
        return Card(f"{self.repository}#{self.number}: {self.title}")
