"""Something that is put forward for the record outside any meeting."""

from agents.records import Card
from agents.records.meeting import Discussion


class Suggestion(Discussion, frozen=True):
    """Its transcript is the message that put it forward. Its drafts come with it, and are only checked."""

    kind = "suggestion"
    prefix = "SUG"
    plural = "Suggestions"

    def card(self) -> Card:
        return Card(self.title)
