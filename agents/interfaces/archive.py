"""The git repository in which a project's records are kept, as far as the publisher needs to know."""

from collections.abc import Sequence
from typing import Protocol

from agents.interfaces.memory import Entry
from agents.records import Record
from agents.records.publication import Comparison, File


class Archive(Protocol):
    @property
    def repository(self) -> str | None:
        """The name of the repository that the project publishes to. None for the one in the data folder."""

    @property
    def private_to(self) -> str | None:
        """The private channel whose records alone it holds."""

    @property
    def instead_of(self) -> str | None:
        """The repository that the project publishes to, if these records are kept out of it."""

    def place(self, entries: Sequence[Entry[Record]]) -> dict[str, str]:
        """Return a path for each of one meeting's records, by id.

        An ADR is given its number. May raise Failure.
        """

    def path_of(self, entry: Entry[Record]) -> str | None:
        """Return where another meeting's record has its file, or is going to.

        None for an ADR with no number.
        """

    def written(self, run: int) -> dict[str, str]:
        """Return the paths at which a meeting's records have ever been written, by id."""

    def compare(self, run: int, files: Sequence[File]) -> Comparison | None:
        """Compare a meeting's files with the default branch.

        Return None where people have nothing to merge.
        """
