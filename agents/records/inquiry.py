"""A question that someone has asked of the record."""

from typing import Self

from agents.records import Occasion


class Inquiry(Occasion, frozen=True):
    kind = "inquiry"

    question: str
    by: str | None = None
    """Who asked, if no message of theirs shows it."""
    follows: tuple[str, ...] = ()
    """The ids of its thread's meeting, and of the latest questions there."""

    def forgotten(self) -> Self:
        return self.__class__(question="")
