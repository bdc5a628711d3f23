"""What the code says of an approved requirement: a note on its ticket, or a card if none is waiting."""

from pydantic import BaseModel

from agents.records import Card, Cite, Note, Record, Section, joined
from agents.records.ticket import CodeFile, Ticket


class _WithFiles(BaseModel, frozen=True):
    files: tuple[CodeFile, ...] = ()

    @property
    def sections(self) -> tuple[Section, ...]:
        links = joined(", ", ((Cite(id="", label=file.label, url=file.url),) for file in self.files))
        return (Section(title="Files", facts=(links,)),) if links else ()


class CodeNote(Note, _WithFiles, frozen=True):
    kind = "code note"

    @property
    def finding(self) -> str:
        return "in doubt" if self.warnings else "no doubt"

    def card(self) -> Card:
        return Card(self.finding, sections=self.sections)

    def applied_to(self, draft: Record) -> Record:
        return draft.model_copy(update={"files": self.files}) if isinstance(draft, Ticket) else draft


class CodeReading(Record, _WithFiles, frozen=True):
    kind = "code reading"
    prefix = "CODE"
    plural = "In the code"

    key: str | None = "code"
    source: str
    """The id of the requirement."""
    statement: str

    def card(self) -> Card:
        return Card(self.statement, labels=(f"for {self.source}",), sections=self.sections)
