"""A meeting's minutes, its decisions, actions and questions, and the records that close those."""

import datetime as dt
import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, StringConstraints

from agents.records import Card, Editable, Person, Record
from agents.records.citation import Citation, supersedes_fact
from agents.records.item import MAX_STATEMENT, Item
from agents.records.transcript import FromNotes
from agents.text import clipped, day
from agents.text.deadline_form import Deadline
from agents.text.deadlines import deadline

MAX_POINT = 300
DISOWNED = "The person named says that this is not theirs. Name its owner."
"""The warning on an action that its owner has turned down and nobody has taken over."""

_SENTENCE_END = r"(?:(?<=[.!?…])|(?<=[.!?…][\"”’)]))\s+(?![a-z])|\n+"

MOST_COMPARED = 100
"""The most open items in one request: beyond that, the latest half, and the rest that most resemble what was
said.
"""


class Sentence(BaseModel, frozen=True):
    """One sentence of a summary, with the numbers of the transcript's lines that it rests on."""

    text: str
    lines: tuple[int, ...] | None
    """None if they are unknown, so that it may rest on any."""

    def rests_on(self, lines: Collection[int]) -> bool:
        """Return whether it speaks of the item that cites these lines.

        Only a shared line counts. The next one is as often about another item.
        """
        return self.lines is None or any(line in lines for line in self.lines)


class Minutes(Record, frozen=True):
    kind = "minutes"
    prefix = "MIN"
    plural = "Minutes"

    key: str | None = "minutes"
    summary: Annotated[str, Editable("Summary", multiline=True)]
    points: Annotated[tuple[str, ...], Editable("Points")] = ()
    speakers: tuple[str, ...] = ()
    title: str = ""
    """What the minute taker would call the meeting."""
    sentences: tuple[Sentence, ...] | None = None
    """Those that a model wrote. The rest of the summary is people's own. None if no lines were stored."""
    from_notes: FromNotes = False

    @property
    def rests_on_notes(self) -> bool:
        return self.from_notes

    def card(self) -> Card:
        facts = (("Spoke", clipped(" · ".join(self.speakers), MAX_POINT)),) if self.speakers else ()
        return Card(self.summary, facts=facts, points=self.points)

    @property
    def cited(self) -> tuple[Sentence, ...]:
        """The sentences that rest on the meeting's items. If no lines were stored, any of them may."""
        if self.sentences is not None:
            return self.sentences
        texts = (*re.split(_SENTENCE_END, self.summary), *self.points)
        return tuple(Sentence(text=text.strip(), lines=None) for text in texts if text.strip())

    @property
    def lines_cited(self) -> Sequence[int]:
        return list(dict.fromkeys(line for one in self.cited for line in one.lines or ()))

    @property
    def withholdable(self) -> Sequence[str]:
        return [one.text for one in self.cited]

    def withholding(self, sentences: Collection[str]) -> Self:
        if not (gone := [text for text in self.withholdable if text in sentences]):
            return self
        summary = self.summary
        for text in sorted(gone, key=len, reverse=True):
            summary = re.sub(rf"{_however_wrapped(text)}\s*", "", summary)
        points = tuple(point for point in self.points if point.strip() not in gone)
        left = tuple(one for one in self.cited if one.text not in gone)
        return self.model_copy(update={"summary": summary.strip(), "points": points, "sentences": left})

    def edited(self, changes: dict[str, Any]) -> Self:
        minutes = super().edited(changes)
        words = "\n".join((minutes.summary, *minutes.points))
        left_alone = tuple(one for one in self.cited if re.search(_however_wrapped(one.text), words))
        return minutes.model_copy(update={"sentences": left_alone})


def _however_wrapped(sentence: str) -> str:
    """Return a pattern for these very words, with any white space between them."""
    return r"(?<!\w)" + r"\s+".join(map(re.escape, sentence.split()))


class Decision(Item, frozen=True):
    kind = "decision"
    prefix = "DEC"
    plural = "Decisions"

    architectural: Annotated[bool, Editable("Architectural")] = False
    grounds: tuple[str, ...] = ()
    """An experiment's figures, if it was decided on those."""
    supersedes: tuple[Citation, ...] = ()
    """The team's own ADRs that its approver chose to supersede."""

    def card(self) -> Card:
        labels = ("architectural",) * self.architectural
        return Card(self.text, labels=labels, facts=supersedes_fact(self.supersedes), points=self.grounds)


class Action(Item, frozen=True):
    kind = "action"
    prefix = "ACT"
    plural = "Actions"

    owner: Annotated[Person | None, Editable("Owner")] = None
    due: Annotated[dt.date | None, Editable("Due")] = None
    due_said: str | None = None
    """The deadline in the meeting's words, until a person sets the date themselves."""
    due_form: Deadline | None = None
    """How a model read those words."""

    def card(self) -> Card:
        date = day(self.due) if self.due else None
        said = f"“{self.due_said}”" if self.due_said else None
        due = f"{date} ({said})" if date and said else date or said
        owner = ("Owner", self.owner or "nobody named")
        return Card(self.text, facts=(owner, ("Due", due)) if due else (owner,))

    def edited(self, changes: dict[str, Any]) -> Self:
        action = super().edited(changes)
        return (
            action
            if action.due == self.due
            else action.model_copy(update={"due_said": None, "due_form": None})
        )

    def dated(self, day: dt.date) -> Self:
        if not self.due_said:
            return self
        return self.model_copy(update={"due": deadline(self.due_said, day, self.due_form)})


class Question(Item, frozen=True):
    kind = "question"
    prefix = "QST"
    plural = "Open questions"

    def card(self) -> Card:
        return Card(self.text)


class Closure(Record, frozen=True):
    kind = "closure"
    prefix = "CLS"
    plural = "Done and answered"
    approve_label = "Close"
    dated_by_approval = True
    has_weight = True

    item: str
    """The id of what it closes, whose text is in `mentions` alone."""
    outcome: Literal["done", "answered"]
    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_STATEMENT),
        Editable("What was done, or the answer", multiline=True),
    ]
    left_out: int = 0

    def card(self) -> Card:
        facts = (("Not looked for", _left_out(self.left_out)),) if self.left_out else ()
        return Card(f"{self.item} is {self.outcome}: {self.text}", facts=facts)

    def edited(self, changes: dict[str, Any]) -> Self:
        # The agent's doubts were about its own wording.
        return super().edited(changes | {"warnings": ()})


def _left_out(count: int) -> str:
    return f"{count} open item{'s' * (count != 1)}, as only {MOST_COMPARED} are compared"
