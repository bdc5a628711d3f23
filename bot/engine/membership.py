"""What a front end knows of people and channels."""

from collections.abc import Collection
from typing import Protocol


class Membership(Protocol):
    """Says who is in which channel, and in what role. Slack and the terminal each implement it."""

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        """`afresh` trusts no earlier answer."""

    def is_guest(self, user: str) -> bool:
        """Return True for anyone but a full member of the workspace."""

    def may_approve(self, user: str, channel: str) -> bool: ...

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        """Return the names, by id, of those of these channels that the user is in."""

    def has_bot(self, channel: str) -> bool:
        """Return whether the bot can post in the channel."""
