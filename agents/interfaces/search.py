"""What a question finds among a project's approved records and one channel's own meetings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agents.interfaces.memory import Entry, Origin
from agents.records import Record, spelled
from agents.records.transcript import Line
from agents.text import clipped

LONGEST = 3000
"""Characters of a record that are searched, and that a model reads."""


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
    """By line number."""
    likeness: Mapping[int, float] = field(default_factory=dict)
    """Of each line to the question, in a `close` search."""


@dataclass(frozen=True)
class Found:
    """Best first."""

    records: Sequence[Entry[Record]] = ()
    passages: Sequence[Passage] = ()
    unapproved: Sequence[Entry[Record]] = ()
    """Records that the question names, but that are not on record."""
    exact_only: str | None = None
    """Why nothing could be searched by meaning."""
    behind: bool = False
    """Some of what this channel may see is not yet indexed."""


class Search(Protocol):
    def find(self, question: str, close: bool = False) -> Found:
        """By meaning and by exact term. `close` leaves out faint matches, for when no model will weigh them.

        A question that names a meeting is searched for in that meeting first.
        """


def own(record: Record) -> Record:
    """Less the words that it repeats from other runs, which may be forgotten or another channel's."""
    return record.without(record.draws_on) if record.draws_on else record


def wording(entry: Entry[Record]) -> str:
    """What its approver was shown of it, less the quotes and other runs' words."""
    record = own(entry.record)
    card, shown = record.card(), entry.record.card()
    # `without` may add that something was forgotten, and count anew. Neither is so here.
    labels = [*shown.labels, *(label for note in entry.notes for label in note.card().labels)]
    seen = [spelled((name, ": ", value)) for name, value in shown.facts]
    left = (spelled((name, ": ", value)) for name, value in card.facts)
    facts = (fact for fact in left if any(one.startswith(fact) for one in seen))
    sections = (f"{one.title}: {'; '.join(map(spelled, one.facts))}" for one in card.sections)
    parts = (card.title, card.text, *card.points, *facts, *sections, *labels, record.document(), card.code)
    return clipped(" · ".join(filter(None, parts)), LONGEST)
