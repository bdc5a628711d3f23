"""The files that a meeting's approved records are published as."""

import datetime as dt
from typing import Literal

from pydantic import BaseModel

from agents.records import Card, Record

MOST_LISTED = 20


class File(BaseModel, frozen=True):
    id: str
    path: str
    text: str
    headline: str
    approver: str | None
    held: bool = False
    """Whether its record no longer stands, so it goes nowhere that it has not already reached."""
    supersedes: tuple[str, ...] = ()
    """The paths of the team's own ADRs, in the same repository, that are marked when this is written."""


class Difference(BaseModel, frozen=True):
    verb: Literal["add", "update", "deprecate", "remove"]
    id: str


class Comparison(BaseModel, frozen=True):
    """A meeting's files against the default branch of the repository that they are published to."""

    commit: str
    to_merge: tuple[Difference, ...]
    troubles: tuple[str, ...]


class Publication(Record, frozen=True):
    """All of one meeting's files. One that was here before, and is no longer, is to go."""

    kind = "publication"
    prefix = "PUB"
    plural = "Records in git"
    auto_updated = True

    run: int
    meeting: str
    date: dt.date
    files: tuple[File, ...]
    repository: str | None = None
    comparison: Comparison | None = None
    thread: str | None = None
    private_to: str | None = None
    """The id of the private channel that they stay in."""
    instead_of: str | None = None
    """The repository that they would otherwise go to."""
    is_masked: bool = False
    """Whether its credentials are masked. An earlier release stored them unmasked."""

    @property
    def quiet(self) -> bool:
        return not (self.repository or self.instead_of)

    def card(self) -> Card:
        if self.instead_of:
            return Card(
                f"This channel is private, so its records do not go to {self.instead_of}. Any that went "
                "there before stay, as does their pull request, and are no longer kept up to date. "
                f"To publish them, add {self.private_to} to the project's share_private in countersign.toml."
            )
        if not (self.comparison and self.comparison.to_merge):
            return Card(f"Nothing waits to be merged into {self.repository or 'the records'}.")
        headlines = {file.id: f": {file.headline}" for file in self.files}
        lines = [
            f"{one.verb.title()} {one.id}{headlines.get(one.id, '')}" for one in self.comparison.to_merge
        ]
        more = [f"and {len(lines) - MOST_LISTED} more"] if lines[MOST_LISTED:] else []
        return Card(f"Review and merge these into {self.repository}:", points=(*lines[:MOST_LISTED], *more))
