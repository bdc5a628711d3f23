"""What has been merged for a project's decisions and requirements, as far as one channel may see them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.code.followed_tests import NamedTest
from agents.interfaces.memory import Entry
from agents.records.item import Item


@dataclass(frozen=True)
class LinkedTest:
    test: NamedTest
    requirement: Entry[Item]
    """The one that it was merged with, or whichever has since revised that or taken its place."""


class Builds(Protocol):
    """Both methods first read the merges that the poll has yet to, so they may raise Failure."""

    def linked_tests(self, repository: str, paths: Collection[str]) -> Sequence[LinkedTest]:
        """Return the tests in these files that belong to a requirement in force."""

    def built_in(self, repository: str, paths: Collection[str], limit: int) -> Sequence[Entry[Item]]:
        """Return the decisions and requirements in force that were built in these files, the most first."""
