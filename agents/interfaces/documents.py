"""The ADRs, requirement documents and architecture documents of a project's repositories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.code.documents import Kind
from agents.interfaces.memory import Entry
from agents.records import Cite
from agents.records.minutes import Decision


@dataclass(frozen=True)
class TeamDocument:
    """A document that the team wrote itself, as it was last seen on the default branch."""

    repository: str
    path: str
    name: str
    """Its path, after its repository's name if the project has several."""
    kind: Kind
    title: str
    status: str | None
    """An ADR's, as its file has it."""
    retired: bool
    """Whether that status says that it no longer holds."""
    superseded_by: Entry[Decision] | None
    """The approved decision that supersedes it, whether or not its file says so yet."""
    url: str | None

    @property
    def file(self) -> tuple[str, str]:
        return self.repository, self.path

    @property
    def stands(self) -> bool:
        return not (self.retired or self.superseded_by)


@dataclass(frozen=True)
class Excerpt:
    """One paragraph, list item or table row of a document."""

    document: TeamDocument
    line: int
    heading: str
    text: str
    url: str | None

    @property
    def cite(self) -> Cite:
        return Cite(id=self.document.name, label=f"{self.document.name}, line {self.line}", url=self.url)


class Documents(Protocol):
    def requirement_patterns(self, repository: str) -> Sequence[str]:
        """Return the patterns by which the configuration names a repository's requirement documents."""

    def superseded(self) -> Mapping[tuple[str, str], Entry[Decision]]:
        """Return the approved decision that supersedes each of the team's ADRs, by repository and path."""

    def nearest(self, texts: Sequence[str], limit: int) -> Sequence[Sequence[Excerpt]]:
        """Return the excerpts that are closest in meaning to each text, best first.

        With no similarity model there are none.
        """
