"""What the bot replies to an inquiry."""

from collections.abc import Collection
from dataclasses import replace
from typing import Self

from agents.records import Card, Fact, Person
from agents.records.bulletin import Bulletin

ERASED = "This answer drew on a meeting that has been forgotten, and is erased. Ask again for a new one."
STATED = "Answer"
"""The title of the section that has the model's statements."""
LINES_ON_CARD = 20


class Answer(Bulletin, frozen=True):
    kind = "answer"
    prefix = "ANS"
    plural = "Answers"
    approve_label = "Approve answer"  # Under a list of drafts, Approve alone would seem to approve those.

    asker: Person | None = None
    """Who asked, if no message of theirs shows it."""
    sources: tuple[Fact, ...] = ()
    """The words that its statements cite. They are folded away."""
    asks_back: bool = False
    """Whether its lead is a question, so that the next message is read as the reply."""
    read: tuple[str, ...] = ()
    """The ids of all its sources, cited or not, since a model may repeat whatever it has read."""

    @property
    def on_card(self) -> int:
        return LINES_ON_CARD

    def card(self) -> Card:
        return replace(super().card(), facts=(("Asked by", self.asker),) if self.asker else ())

    @property
    def draws_on(self) -> Collection[str]:
        return self.read

    def without(self, erased: Collection[str]) -> Self:
        return self.__class__(title=self.title, lead=ERASED, asker=self.asker)
