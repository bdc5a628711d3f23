"""The base classes of what agents return. A kind of record is a subclass with a `card()`."""

import datetime as dt
import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, model_validator
from pydantic_core import PydanticCustomError

from agents.records.transcript import Evidence
from agents.text.credentials import masked_value


def short_hash(value: object) -> str:
    """Return a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


class Ref(BaseModel, frozen=True):
    """One revision of one record."""

    id: str
    hash: str


Weight = Literal["key", "minor"]
"""Whether a teammate who missed the meeting must know it. Nothing minor waits for anyone."""

Relation = Literal["repeats", "revises", "supersedes", "closes", "resembles"]


class Mention(BaseModel, frozen=True):
    """Another record that this one bears on. The card shows its text, and approval links the two."""

    relation: Relation
    ref: Ref
    """The other record. It has no hash if it is only a file, which nothing can be linked to."""
    text: str
    """The other record's text. Keep no other copy of it: this one is erased if its meeting is forgotten."""
    held: dt.date


class Person(BaseModel, frozen=True):
    """Someone as the meeting named them, and their Slack user if that is known for certain."""

    name: str
    user: str | None = None


class Cite(BaseModel, frozen=True):
    """A record, as a line of text names it and links to it."""

    id: str
    label: str
    url: str | None = None


Fact = tuple[str | Person | Cite, ...]
"""One line. A person with a Slack user is notified of it."""


def joined(separator: str, facts: Iterable[Fact]) -> Fact:
    return tuple(part for fact in facts for part in (separator, *fact))[1:]


def spelled(fact: Fact) -> str:
    return "".join(
        part.label if isinstance(part, Cite) else part.name if isinstance(part, Person) else part
        for part in fact
    )


class Section(BaseModel, frozen=True):
    title: str
    facts: tuple[Fact, ...]
    more: int = 0
    """How many were left out."""


class Option(BaseModel, frozen=True):
    id: str
    name: str


class Choice(BaseModel, frozen=True):
    """A field whose label and options are data. Edit shows a menu, or a box if it has no options."""

    id: str
    label: str
    options: tuple[Option, ...] = ()
    value: str | None = None
    """An option's id, or what was typed."""
    required: bool = False
    holds: str = "string"
    """The value's type, in the tracker's words. Edit knows "date" and "number"."""
    many: bool = False
    """Whether the tracker wants a list."""
    open: bool = False
    """Whether its options are only suggestions, beside which any value can be typed."""
    pattern: str = ""
    """The regular expression that a value must match, if there is one."""
    hint: str = ""
    """What to type, as a sentence."""

    @property
    def shown(self) -> str | None:
        return next((option.name for option in self.options if option.id == self.value), self.value)

    def allows(self, value: str | None) -> bool:
        return (
            value is None or self.open or not self.options or value in (option.id for option in self.options)
        )

    def set_to(self, value: str | None) -> Self:
        """Return the field with another value, or raise ValidationError if it can't hold that."""
        return self.model_validate(dict(self) | {"value": value})

    @model_validator(mode="after")
    def _holds_its_value(self) -> Self:
        words = {"label": self.label, "value": self.value}
        if not self.allows(self.value):
            raise PydanticCustomError("choice", "{label} has no option called “{value}”", words)
        if self.holds == "number" and not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", self.value or "0"):
            raise PydanticCustomError("choice", "{label} must be a number, such as 3 or 2.5", words)
        if self.pattern and self.value and not re.fullmatch(self.pattern, self.value):
            raise PydanticCustomError(
                "choice", "{label} can't be “{value}”. {hint}", words | {"hint": self.hint}
            )
        return self


@dataclass(frozen=True)
class Editable:
    """Puts a field in the Edit modal: `Annotated[str, Editable("Statement")]`.

    The field may be a str, a Literal, a date or a Person, each with or without None; a bool; a tuple of str;
    or a Choice, alone or in a tuple.
    """

    label: str
    multiline: bool = False


@dataclass(frozen=True)
class Card:
    """How a record reads, in plain text. Its id, quotes, warnings and buttons are added around it."""

    text: str
    labels: tuple[str, ...] = ()
    facts: tuple[tuple[str, str | Person], ...] = ()
    points: tuple[str, ...] = ()
    title: str = ""
    """The card's heading, in place of its id."""
    sections: tuple[Section, ...] = ()
    code: str = ""
    """Text that is shown in a fixed-width font, such as a failing test's output."""
    button: str | None = None
    """What Approve is called on this card, if not what its kind calls it."""
    does: str | None = None
    """What approving it writes outside: "files it in Jira"."""
    retry: str | None = None
    """The label of a button that runs its step again, for as long as the card is open."""
    hide_if_rejected: bool = False
    """Whether a rejected card shows only its title."""


class Record(BaseModel, frozen=True, extra="forbid"):
    kind: ClassVar[str]
    """The stored name, in the singular and in the users' words."""
    prefix: ClassVar[str]
    """The start of its ids, which end in a number: REQ-007."""
    plural: ClassVar[str]
    on_reject: ClassVar[Literal["stop", "repeat", "drop fix"] | None] = None
    """What rejecting it does, if later steps rest on it.

    Rejecting it stops them, runs its step again, or undoes its fix. Such a record belongs to its attempt, and
    goes when its step is redone, whatever people made of it.
    """
    prerequisite: ClassVar[bool] = False
    """Whether it is something that its route needs, and no result of the route's subject.

    Its gate may come in the middle of the route, which goes on once it is approved. It never goes stale.
    """
    news: ClassVar[bool] = False
    """Whether it is something that happened outside. It is announced, and has no review."""
    auto_updated: ClassVar[bool] = False
    """Whether code keeps it up to date in place. It waits for nobody, and rejecting it stops the updates."""
    changes_outside: ClassVar[bool] = False
    """As a subject: others can revise it, so Start and Resume cover only the revision that was shown."""
    dated_by_approval: ClassVar[bool] = False
    """Whether one that a person made with a button takes the day of that click as its date."""
    has_weight: ClassVar[bool] = False
    """Whether people can make it minor, which is how they skip it."""
    approve_label: ClassVar[str] = "Approve"
    redo_label: ClassVar[str] = "Redo"

    key: str | None = None
    """Its identity within its step.

    When a step runs again, a record with the same key is a new revision of the earlier one.
    """
    evidence: tuple[Evidence, ...] = ()
    """The lines that it rests on, best first."""
    built_on: tuple[Ref, ...] = ()
    mentions: tuple[Mention, ...] = ()
    warnings: tuple[str, ...] = ()
    """Reasons for a closer look. Any warning keeps a card out of "Approve the rest"."""
    set_aside: str | None = None
    """Why this gets no card unless a person restores it."""
    weight: Weight | None = None
    """What its agent made of it, if anything. Checks and people can overrule that: see `Entry.weight`."""

    def card(self) -> Card:
        raise NotImplementedError

    def document(self) -> str | None:
        """Return Markdown that is too long for the card, and opens from it. An approval covers it."""
        return None

    @property
    def hash(self) -> str:
        # Defaults are left out, so that a field added later leaves stored hashes true.
        return short_hash(self.model_dump(mode="json", exclude_defaults=True, exclude={"key"}))

    @property
    def held_on(self) -> dt.date | None:
        """The day on which it took place, if it is a meeting."""
        return None

    @property
    def variant(self) -> str | None:
        """The sort of subject that it is, such as a meeting's type. A route can depend on it."""
        return None

    @property
    def blocks(self) -> bool:
        """Whether a fix loop must deal with this before its route goes on."""
        return False

    @property
    def quiet(self) -> bool:
        """Whether it only copies what people have approved, and so needs no card."""
        return False

    @property
    def offers_edit(self) -> bool:
        """Whether it has Edit. False if its editable fields would make an empty form."""
        return True

    @property
    def draws_on(self) -> Collection[str]:
        """The ids of other runs' records whose words it repeats. A meeting's id stands for its transcript."""
        return ()

    def without(self, erased: Collection[str]) -> Self:
        """Return what is left of it once some of what it draws on has been forgotten."""
        return self

    @property
    def lines_cited(self) -> Sequence[int]:
        """The numbers of the transcript's lines that it rests on."""
        return [one.line for one in self.evidence]

    @property
    def rests_on_notes(self) -> bool:
        """Whether it was drafted from notes about a meeting, and not from what was said."""
        return any(one.from_notes for one in self.evidence)

    @property
    def withholdable(self) -> Sequence[str]:
        """Those of its sentences that a policy can withhold."""
        return ()

    def withholding(self, sentences: Collection[str]) -> Self:
        """Return it without these of its withholdable sentences."""
        return self

    def edited(self, changes: dict[str, Any]) -> Self:
        """Return this record with a person's changes to its editable fields, masked and validated."""
        return self.model_validate(
            dict(self) | {name: masked_value(value) for name, value in changes.items()}
        )

    def dated(self, day: dt.date) -> Self:
        """Return this record, given that a person has confirmed its meeting was held on that day."""
        return self

    def forgotten(self) -> Self:
        """Return what is left of a run's subject once the run is erased."""
        return self


class Occasion(Record, frozen=True):
    """A subject that nobody counts as a meeting. Its run posts its cards alone, or stays silent."""

    prefix = "OCC"
    plural = "Occasions"

    def card(self) -> Card:
        return Card(self.kind.capitalize())


class Note(Record, frozen=True):
    """A checker's result for one revision of a draft.

    Its `warnings`, `set_aside` and `weight` apply to that draft.
    """

    prefix = "NOTE"
    plural = "Notes"

    about: Ref
    """The draft. It has no hash if the note holds however the draft is edited."""

    @property
    def finding(self) -> str:
        """A word or two, counted in the checker's row: "agreed", "P1"."""
        raise NotImplementedError

    @property
    def conflict(self) -> bool:
        """Whether it found the draft at odds with something on record."""
        return False

    def suggestion(self, field: str) -> str | None:
        """Return the value that it gives one of the draft's fields for as long as nobody sets that."""
        return None

    def applied_to(self, draft: Record) -> Record:
        """Return the draft as it is written outside, having been approved with this note."""
        return draft

    def applies_to(self, draft: Record) -> bool:
        """Return whether the note still applies.

        It does not once a person has overruled it in the draft itself.
        """
        return True


class Ask(BaseModel, frozen=True):
    """A question, returned in place of records.

    The step waits, and runs again with the answer in its remarks.
    """

    question: str


R_co = TypeVar("R_co", bound=Record, covariant=True)


@dataclass(frozen=True)
class Saved(Generic[R_co]):
    """A stored record, with the reference by which a note or a later record points at it."""

    ref: Ref
    record: R_co
    approved_by: str | None = None
    """That person's name."""
