"""The lines of a project's reports, as far as one channel may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

ListName = Literal["gaps", "quiet", "matrix", "breakdown", "progress"]
"""The gaps omit what is quiet. Progress is the filed tickets, and the requirements with a pull request."""


@dataclass(frozen=True)
class Listed:
    counts: Mapping[str, int]
    """How many lines have each label, in the order in which the labels first appear."""
    first: Sequence[str]
    """The texts of the first lines, at least as many as a report has room for."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def more(self) -> int:
        return self.total - len(self.first)

    @property
    def tally(self) -> list[str]:
        return [f"{label}: {count}" for label, count in self.counts.items()]


class Reports(Protocol):
    def listed(self, name: ListName) -> Listed:
        """Return one list as it stands today. It holds no drafts, so the whole project may be shown it."""
