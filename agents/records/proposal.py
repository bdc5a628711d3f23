"""Changes that someone has asked for in conversation. Nothing happens until a person presses Apply."""

from collections.abc import Collection
from typing import Self

from agents.records import Card
from agents.records.bulletin import Bulletin

ERASED = "This drew on a meeting that has been forgotten, and is erased."


class Proposal(Bulletin, frozen=True):
    """Like an answer, it repeats unapproved words, and so is never shown outside its channel."""

    kind = "proposal"
    prefix = "PRO"
    plural = "Proposals"

    key: str | None = "proposal"
    read: tuple[str, ...] = ()
    """The ids of all that its model had read, which it may repeat."""

    def card(self) -> Card:
        return Card(self.lead, title=self.title, sections=self.sections)

    @property
    def draws_on(self) -> Collection[str]:
        return self.read

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"lead": ERASED, "sections": (), "read": ()})
