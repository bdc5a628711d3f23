"""What a question finds among a project's approved records and documents, and one channel's own meetings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from agents.interfaces.documents import Excerpt
from agents.interfaces.memory import Entry, Origin
from agents.records import Record, spelled
from agents.records.transcript import Line
from agents.text import clipped

LONGEST = 3000
"""The most characters of a record that are searched, and that a model reads."""


@dataclass(frozen=True)
class Drafted:
    """A record that quotes a line, and what became of it."""

    id: str
    fate: Literal["approved", "rejected", "withdrawn", "set aside"]


@dataclass(frozen=True)
class Passage:
    origin: Origin
    lines: Sequence[Line]
    drafted: Mapping[int, Sequence[Drafted]] = field(default_factory=dict)
    """The records that quote each line, by line number."""
    likeness: Mapping[int, float] = field(default_factory=dict)
    """The similarity of each line to the question, in a `close` search."""


@dataclass(frozen=True)
class Found:
    """The lines that it rests on, best first."""

    records: Sequence[Entry[Record]] = ()
    passages: Sequence[Passage] = ()
    excerpts: Sequence[Sequence[Excerpt]] = ()
    """Paragraphs of the team's own documents, each followed by its neighbours."""
    unapproved: Sequence[Entry[Record]] = ()
    """The records that the question names, but that are not on record."""
    exact_only: str | None = None
    """Why nothing could be searched by meaning."""
    behind: bool = False
    """Whether some of what this channel may see is not yet indexed."""


def without_borrowed_words(record: Record) -> Record:
    """Return a record without its words from other runs, which may be forgotten or another channel's."""
    return record.without(record.draws_on) if record.draws_on else record


def searchable_text(entry: Entry[Record]) -> str:
    """Return what its approver was shown of it, less the quotes and other runs' words."""
    record = without_borrowed_words(entry.record)
    card, shown = record.card(), entry.record.card()
    # `without` may add that something was forgotten, and count anew. Neither is so here.
    labels = [*shown.labels, *(label for note in entry.notes for label in note.card().labels)]
    seen = [spelled((name, ": ", value)) for name, value in shown.facts]
    left = (spelled((name, ": ", value)) for name, value in card.facts)
    facts = (fact for fact in left if any(one.startswith(fact) for one in seen))
    sections = (f"{one.title}: {'; '.join(map(spelled, one.facts))}" for one in card.sections)
    parts = (card.title, card.text, *card.points, *facts, *sections, *labels, record.document(), card.code)
    return clipped(" · ".join(filter(None, parts)), LONGEST)
