"""Something that a person has asked of the bot: a question, or a request for a change."""

import datetime as dt
from typing import Self

from agents.records import Occasion


class Inquiry(Occasion, frozen=True):
    kind = "inquiry"

    question: str
    by: str | None = None
    """The Slack id of whoever asked."""
    message: str | None = None
    """The timestamp of their message. A command has none, so its answer repeats the question."""
    today: dt.date | None = None
    """The date in their time zone."""
    direct: bool = False
    """Whether it was asked in the bot's DM, where it covers all of their channels."""
    follows: tuple[str, ...] = ()
    """The ids of its thread's meeting, and of the conversation's latest inquiries, oldest first."""
    about: tuple[str, ...] = ()
    """The ids of the records that it means without naming them, such as an item whose line it repeats."""

    def forgotten(self) -> Self:
        return self.__class__(question="")
