"""The issues that a project's tracker already has, as the bot last saw them."""

from collections.abc import Sequence
from typing import Protocol

from agents.interfaces.tracker import Issue


class Backlog(Protocol):
    """A project's open and recently closed issues. It never holds one with restricted visibility.

    A channel with guests sees none of them.
    """

    def similar(self, texts: Sequence[str], limit: int, home: str | None = None) -> Sequence[Sequence[Issue]]:
        """Return the likeliest issues for each text, best first, among those `usable_for` the home.

        Raise Failure, with the cause, if a match could be missed: the index is not filled yet, the channel
        has guests, or the similarity model can't be had.
        """

    def usable_for(self, home: str | None, issues: Sequence[Issue]) -> Sequence[Issue]:
        """Return once each those of the issues that can stand for a ticket that would go to this home.

        They are in that home, or in another that may take a meeting's words. With no home, any will do.
        """

    def named_in(self, text: str) -> Sequence[Issue]:
        """Return the issues whose keys are typed or spoken in the text: TASK-240, "task two forty"."""

    def issue(self, key: str) -> Issue | None: ...

    def assigned_to(self, user: str) -> Sequence[Issue]:
        """Return a Slack user's issues, the last changed first."""

    def parents(self) -> Sequence[Issue]:
        """Return the open issues that a new one can go under, the last changed first."""
