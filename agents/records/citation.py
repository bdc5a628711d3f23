"""A line of one of the repositories' documents, as a record refers to it."""

from collections.abc import Iterable

from pydantic import BaseModel

from agents.code.documents import adr_label, is_adr
from agents.records import Cite


class Citation(BaseModel, frozen=True):
    repository: str
    path: str
    name: str
    """Its path, after its repository's name if the project has several."""
    line: int
    words: str
    url: str | None = None
    """The line at the commit that was read. A local repository has no address."""
    record: str | None = None
    """The id of the ADR, if the file is one that the bot wrote."""

    @property
    def file(self) -> tuple[str, str]:
        return self.repository, self.path

    @property
    def is_adr(self) -> bool:
        return is_adr(self.path)

    @property
    def label(self) -> str:
        """What people call the ADR."""
        return adr_label(self.path)

    @property
    def cite(self) -> Cite:
        return Cite(id=self.name, label=f"{self.name}, line {self.line}", url=self.url)


def one_for_each_file(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    first: dict[tuple[str, str], Citation] = {}
    for one in citations:
        first.setdefault(one.file, one)
    return tuple(first.values())


def supersedes_fact(adrs: Iterable[Citation]) -> tuple[tuple[str, str], ...]:
    """Return the fact by which a card names the ADRs that its record supersedes, if there are any."""
    names = ", ".join(one.name for one in adrs)
    return (("Supersedes", names),) if names else ()
