"""Changes that someone has asked for in conversation. Nothing happens until a person presses Apply."""

import datetime as dt
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from agents.records import Card, Cite, Fact, Ref, Section
from agents.records.bulletin import Bulletin

ERASED = "This drew on a meeting that has been forgotten, and is erased."

Ending = Literal["applied", "stopped", "dismissed"]


class Target(BaseModel, frozen=True):
    """A record as it was when a change to it was drafted."""

    ref: Ref
    shown: str
    """The hash that its own card's buttons carried."""
    run: int
    channel: str
    url: str | None = None

    @property
    def id(self) -> str:
        return self.ref.id

    @property
    def cite(self) -> Cite:
        return Cite(id=self.id, label=self.id, url=self.url)


class Change(BaseModel, frozen=True):
    """One thing that Apply does, with the words in which its card says so."""

    covers_card: ClassVar[bool] = False
    """Whether its targets' warnings and state must be unchanged too, and not only their revisions."""

    heading: str = Field("", exclude=True)
    facts: tuple[Fact, ...] = Field((), exclude=True)
    """Its lines on the card. They and their heading are stored in the proposal's sections."""
    effect: str = ""
    """What follows from it, if the facts don't say."""
    targets: tuple[Target, ...] = ()

    @property
    def target(self) -> Target:
        return self.targets[0]


class Edit(Change, frozen=True):
    covers_card = True

    does: Literal["edit"] = "edit"
    values: dict[str, Any]


class Assign(Change, frozen=True):
    """A new owner or date for an action, which its owner may give too."""

    covers_card = True

    does: Literal["assign"] = "assign"
    values: dict[str, Any]


class MarkDone(Change, frozen=True):
    does: Literal["done"] = "done"


class Approve(Change, frozen=True):
    covers_card = True

    does: Literal["approve"] = "approve"
    as_new: bool = False


class Merge(Change, frozen=True):
    """Its targets are the repeat, and then the item that stays."""

    does: Literal["merge"] = "merge"


class MakeTicket(Change, frozen=True):
    does: Literal["ticket"] = "ticket"


class Add(Change, frozen=True):
    """An item that its target, a meeting, bears out."""

    does: Literal["add"] = "add"
    kind: str
    values: dict[str, Any]


class Start(Change, frozen=True):
    """Starts a run in a channel."""

    channel: str
    origin: str
    """Names the request, so that a second click starts nothing."""


class Suggest(Start, frozen=True):
    """An item whose only evidence is the message that asked for it."""

    does: Literal["suggest"] = "suggest"
    kind: str
    values: dict[str, Any]
    day: dt.date
    thread: str | None = None


class Ship(Start, frozen=True):
    does: Literal["ship"] = "ship"
    words: str


AnyChange = Edit | Assign | MarkDone | Approve | Merge | MakeTicket | Add | Suggest | Ship


class Proposal(Bulletin, frozen=True):
    """Like an answer, it repeats unapproved words, and so is never shown outside its channel."""

    kind = "proposal"
    prefix = "PRO"
    plural = "Proposals"

    key: str | None = "proposal"
    title: str = "Proposed change"
    changes: tuple[Annotated[AnyChange, Field(discriminator="does")], ...] = ()
    read: tuple[str, ...] = ()
    """The ids of all that its model had read, which it may repeat."""
    ending: Ending | None = None
    outcome: tuple[Fact, ...] = ()
    """What came of each change that has been made."""

    @classmethod
    def of(cls, changes: Sequence[AnyChange]) -> Self:
        sections = (
            Section(title=heading, facts=tuple(fact for change in alike for fact in change.facts))
            for heading, alike in groupby(changes, key=lambda change: change.heading)
        )
        return cls(changes=tuple(changes), sections=tuple(sections))

    @property
    def is_open(self) -> bool:
        return bool(self.changes) and not self.ending

    def card(self) -> Card:
        done = [Section(title="What was done", facts=self.outcome)] if self.outcome else []
        return Card(self.lead, title=self.title, sections=(*self.sections, *done))

    def as_text(self) -> str:
        return f"{self.title}\n{super().as_text()}"

    def document(self) -> None:
        """Fold nothing away, as Apply covers only what is shown."""

    @property
    def draws_on(self) -> Collection[str]:
        return {*self.read, *(target.id for change in self.changes for target in change.targets)}

    def without(self, erased: Collection[str]) -> Self:
        return self.__class__(lead=ERASED, ending=self.ending)
