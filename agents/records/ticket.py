"""A ticket, as it will be filed."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, Field, StringConstraints

from agents.records import Card, Choice, Editable, Option, Record
from agents.records.ticket_fields import ASSIGNEE, LABELS, PARENT, PRIORITY, Form, with_name

MAX_TITLE = 255
MAX_CRITERIA = 12
MAX_CRITERION = 1000

UNSAID, UNFILLED = "Not said in", "Use Edit to fill in"
"""How the warnings begin that an edit can answer."""


PRIVATE = (
    "This channel is private, and a ticket would take its words elsewhere. To allow that, add {channel} "
    "to its project's share_private in countersign.toml, and restart the bot."
)


class CodeFile(BaseModel, frozen=True):
    repository: str
    """Its repository's name in the project."""
    label: str
    """Its path, after that name if the project has several repositories."""
    url: str | None = None


class Linked(BaseModel, frozen=True):
    """An existing issue that stands for a ticket. Its title and description are never changed."""

    key: str
    url: str
    comment: bool
    """Whether the statement and its quotes are posted there."""


class Ticket(Record, frozen=True):
    kind = "ticket"
    prefix = "TKT"
    plural = "Tickets"
    approve_label = "File"
    tags: ClassVar[tuple[str, ...]] = ()
    """The labels for its issue."""

    key: str | None = "ticket"
    title: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TITLE), Editable("Title")
    ]
    criteria: Annotated[
        tuple[Annotated[str, Field(max_length=MAX_CRITERION)], ...],
        Field(max_length=MAX_CRITERIA),
        Editable("Acceptance criteria"),
    ] = ()
    type: Annotated[Choice | None, Editable("Type")] = None
    fields: Annotated[tuple[Choice, ...], Editable("The tracker's fields")] = ()
    """The fields of its type."""
    forms: tuple[Form, ...] = ()
    """Every type's fields, as code filled them in, so that Edit can change the type."""
    people: tuple[Option, ...] = ()
    """Those whom Edit offers as the assignee."""

    source: str = ""
    """The id of the record that it is for, such as REQ-007."""
    statement: str = ""
    nature: str = ""
    """What its source is: "functional requirement", "action"."""
    level: str | None = None
    """Its source's priority."""
    thread: str | None = None
    files: tuple[CodeFile, ...] = ()
    """The files that it bears on. They come from a note, as it is filed."""
    home: str = ""
    """The same as `Tracker.home`."""
    updates: str | None = None
    """The key of an earlier ticket's issue, which this one takes over."""
    linked: Linked | None = None

    @property
    def offers_edit(self) -> bool:
        return not self.linked

    @property
    def form(self) -> Form:
        chosen = (form for form in self.forms if form.type and self.type and form.type.id == self.type.value)
        return next(chosen, self.forms[0] if self.forms else Form())

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that people have given it, beside its `tags`."""
        typed = next((one.value for one in self.fields if one.id == LABELS), None) or ""
        names = (name.strip() for name in typed.split(","))
        return tuple(dict.fromkeys(name for name in names if name and name not in self.tags))

    @property
    def confidential(self) -> bool:
        """Whether it may repeat what was said in a meeting or in Slack."""
        return True

    @property
    def headings(self) -> tuple[str, str]:
        """The headings of the statement and of the quotes, in its description."""
        return self.source, "What the notes say" if self.rests_on_notes else "What was said"

    @property
    def details(self) -> Sequence[tuple[str, str]]:
        """What else its description says, each after a label of ours."""
        return ()

    @property
    def links(self) -> Sequence[tuple[str, str]]:
        return [("The thread in Slack", self.thread)] if self.thread else []

    def card(self) -> Card:
        filled = [(one, one.shown) for one in self.fields if one.shown]
        priority = [shown for one, shown in filled if one.id == PRIORITY]
        labels = (
            (self.type.shown, *priority) if self.type else (self.nature, next(iter(priority), self.level))
        )
        return Card(
            self.title,
            labels=tuple(filter(None, labels)),
            points=self.criteria,
            facts=(
                *([(f"For {self.source}", self.statement)] if self.statement else []),
                *((one.label, shown) for one, shown in filled if one.id != PRIORITY),
            ),
            button=f"Update {self.updates}" if self.updates else None,
            does=f"updates {self.updates}" if self.updates else f"creates an issue in {self.home}",
        )

    def offering(self, parents: Sequence[Option]) -> Self:
        """Return the ticket as Edit shows it. The lists are too long, and change too often, to be in it."""
        offers = {ASSIGNEE: sorted(self.people, key=lambda one: one.name.casefold()), PARENT: parents}
        fields = (
            one.model_copy(update={"options": (*offers.get(one.id, ()), *one.options)}) if one.open else one
            for one in self.fields
        )
        return self.model_copy(update={"fields": tuple(fields)})

    def edited(self, changes: dict[str, Any]) -> Self:
        ticket = super().edited(changes)
        if (ticket.title, ticket.criteria) != (self.title, self.criteria):
            ticket = ticket.model_copy(update={"warnings": _without(UNSAID, ticket.warnings)})
        return ticket.filled_in(ticket.fields, over=self.form.fields)

    def linked_to(self, issue: Linked | None) -> Self:
        """Return the ticket for an existing issue, which asks for no fields, or with None for a new one."""
        if issue:
            return self.model_copy(update={"linked": issue, "warnings": _without(UNFILLED, self.warnings)})
        return self.model_copy(update={"linked": None}).filled_in(self.fields, over=self.form.fields)

    def filled_in(self, chosen: Sequence[Choice] = (), over: Sequence[Choice] = ()) -> Self:
        """Return the ticket with its type's fields, and a warning of those that still need a value.

        A value that was `chosen` stays, unless code now proposes another than the one it was chosen `over`.
        """
        proposed, earlier = {one.id: one.value for one in over}, {one.id: one for one in chosen}
        fields = tuple(
            self._carried(one, earlier[one.id])
            if one.id in earlier and one.value == proposed.get(one.id)
            else one
            for one in self.form.fields
        )
        warnings = _without(UNFILLED, self.warnings)
        if missing := [one.label for one in fields if one.required and one.value is None]:
            warnings += (f"{UNFILLED} what {self.home} requires: {', '.join(missing)}.",)
        return self.model_copy(update={"fields": fields, "warnings": warnings})

    def _carried(self, field: Choice, was: Choice) -> Choice:
        """Return the field with the value that was chosen, if that still fits it."""
        if field.id == ASSIGNEE and field.open:
            return with_name(
                field.model_copy(update={"value": was.value, "options": was.options}), self.people
            )
        # An option's id means nothing in a text box.
        fits = field.allows(was.value) and bool(was.options) == bool(field.options)
        return field.model_copy(update={"value": was.value}) if fits else field


def _without(beginning: str, warnings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(warning for warning in warnings if not warning.startswith(beginning))
