"""The results of a triage: a bug, which is a ticket with a diagnosis, or a one-off, which is no ticket."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, StringConstraints

from agents.records import Card, Cite, Editable, Record, Section
from agents.records.item import MAX_STATEMENT
from agents.records.requirement import Level
from agents.records.ticket import Ticket
from agents.records.ticket_fields import PRIORITY, Form, priority_for
from agents.text import counted, short

MEETINGS = 3
"""The number of meetings in which an agent must make the same mistake for it to be a bug."""
MAX_REASONING = 500
ERASED = "(erased with its meeting)"
GREEN = "CI is green again"

Stage = Literal["requirements", "design", "code review", "testing", "CI", "production", "draft review"]
Cause = Literal[
    "requirement", "design", "code", "test", "configuration", "dependency", "data", "prompt", "unknown"
]


class Mistake(BaseModel, frozen=True):
    """One time that an agent got a meeting wrong: a case, or a report."""

    id: str
    meeting: str
    agent: str
    prompt: str
    text: str

    @property
    def names(self) -> tuple[str, ...]:
        return (self.meeting, self.id) if self.id else (self.meeting,)


class Bug(Ticket, frozen=True):
    kind = "bug"
    prefix = "BUG"
    plural = "Bugs"
    tags = ("bug",)

    criteria: tuple[str, ...] = ()
    statement: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_STATEMENT),
        Editable("What happened", multiline=True),
    ]
    nature: str = "bug"
    level: Annotated[Level, Editable("Priority level")]
    stage: Annotated[Stage, Editable("Stage found")]
    cause: Annotated[Cause, Editable("Root cause")]
    reasoning: Annotated[
        Annotated[str, StringConstraints(max_length=MAX_REASONING)] | None,
        Editable("Why that cause", multiline=True),
    ] = None
    sightings: tuple[Mistake, ...] = ()
    """The mistake in each meeting, if it is one that an agent repeats."""
    duplicates: tuple[str, ...] = ()
    """The keys of issues that it may duplicate. Only an earlier release stored any."""
    commit: Cite | None = None
    green_at: str | None = None
    sources: tuple[str, ...] = ()
    """The same as `ReportedRun.sources`."""
    public: bool = False
    """Whether it is for a public repository, and was drafted from nothing but that repository's CI."""

    @property
    def confidential(self) -> bool:
        return not self.public

    @property
    def diagnosis(self) -> list[tuple[str, str]]:
        cause: str = self.cause
        if self.cause == "prompt" and self.sightings:
            versions = dict.fromkeys(short(one.prompt) for one in self.sightings)
            cause = f"the prompt of {self.sightings[0].agent}, version {' and '.join(versions)}"
        return [("Stage found", self.stage), ("Root cause", ". ".join(filter(None, (cause, self.reasoning))))]

    @property
    def details(self) -> Sequence[tuple[str, str]]:
        return [
            *self.diagnosis,
            *(("Seen in", _described(one)) for one in self.sightings),
            *([("May duplicate", ", ".join(self.duplicates))] if self.duplicates else []),
            *([("Green again at", short(self.green_at))] if self.green_at else []),
        ]

    @property
    def headings(self) -> tuple[str, str]:
        return "What happened", "What CI said" if self.commit else "What was said"

    @property
    def links(self) -> Sequence[tuple[str, str]]:
        return [("The commit", self.commit.url)] if self.commit and self.commit.url else super().links

    def card(self) -> Card:
        ticket, seen = super().card(), tuple((_described(one),) for one in self.sightings)
        sections = [Section(title="The same mistake in each of these", facts=seen)] if seen else []
        sections += [Section(title="CI went red on", facts=((self.commit,),))] if self.commit else []
        fields = [(one.label, one.shown) for one in self.fields if one.shown]
        return Card(
            self.title,
            labels=(self.type.shown or "bug" if self.type else "bug", self.level),
            sections=tuple(sections),
            facts=(("What happened", self.statement), *self.diagnosis, *fields),
            does=f"{ticket.does}, which is public" if self.public else ticket.does,
        )

    def edited(self, changes: dict[str, Any]) -> Self:
        bug = super().edited(changes)
        if bug.level == self.level:
            return bug
        moved = bug.model_copy(update={"forms": tuple(_with_priority(bug.level, form) for form in bug.forms)})
        # A tracker's priority that was picked in the same edit stays as it was picked.
        picked = [one for one in bug.fields if one.id == PRIORITY and one not in self.fields]
        return moved.filled_in(bug.fields, over=(moved if picked else bug).form.fields)

    def passing(self, commit: str | None) -> Self:
        """Return the bug with a warning that CI is green again at this commit, or with None, without one.

        Only a person can say whether it was a fix or luck.
        """
        warnings = [one for one in self.warnings if not one.startswith(GREEN)]
        if commit:
            warnings.append(f"{GREEN}, at {short(commit)}. Reject this unless its cause still needs fixing.")
        return self.model_copy(update={"green_at": commit, "warnings": tuple(warnings)})

    @property
    def draws_on(self) -> Collection[str]:
        return {*self.sources, *(name for one in self.sightings for name in one.names)}

    def without(self, erased: Collection[str]) -> Self:
        """Erase the model's wording if any of its sources is erased, as it may have come from any of them."""
        if not set(erased).intersection(self.draws_on):
            return self
        return self.model_copy(
            update={
                "title": f"A bug {ERASED}",
                "statement": ERASED,
                "reasoning": None,
                "evidence": () if set(erased).intersection(self.sources) else self.evidence,
                "sightings": tuple(
                    one.model_copy(update={"text": ERASED}) if set(erased).intersection(one.names) else one
                    for one in self.sightings
                ),
            }
        )


class UnfiledBug(Bug, frozen=True):
    """A bug that is only a record, as its project has no tracker that may take it."""

    kind = "unfiled bug"
    approve_label = Record.approve_label

    unfiled: str
    """Why it is not filed."""

    def card(self) -> Card:
        card = super().card()
        return replace(card, facts=(*card.facts, ("No ticket", self.unfiled)), does=None)


class OneOff(Record, frozen=True):
    """A report that is no bug yet. Later reports are counted with it, unless it is rejected."""

    kind = "one-off"
    prefix = "ONE"
    plural = "One-offs"

    key: str | None = "one-off"
    text: str
    sighting: Mistake | None = None
    """The mistake, if it is an agent's about a meeting."""
    meetings: tuple[str, ...] = ()
    """The meetings in which that mistake is known."""
    sources: tuple[str, ...] = ()

    def card(self) -> Card:
        facts = [("If it is a bug", "say more in the thread, and report it again.")]
        if self.meetings:
            count = f"{counted(len(self.meetings), 'meeting')} ({', '.join(self.meetings)})"
            facts = [
                ("What to do", "correct the draft with Edit, Reject or Add a missed item."),
                ("Seen in", f"{count}. The same mistake in {MEETINGS} is a bug."),
            ]
        return Card(self.text, title="One-off, no ticket", facts=tuple(facts))

    @property
    def draws_on(self) -> Collection[str]:
        return {*self.sources, *self.meetings}

    def without(self, erased: Collection[str]) -> Self:
        if not set(erased).intersection(self.draws_on):
            return self
        evidence = () if set(erased).intersection(self.sources) else self.evidence
        return self.model_copy(update={"text": ERASED, "sighting": None, "evidence": evidence})


def _described(one: Mistake) -> str:
    return f"{', '.join(one.names)}: {one.text}"


def _with_priority(level: Level, form: Form) -> Form:
    fields = (
        one.set_to(priority_for(level, one.options).id) if one.id == PRIORITY and one.options else one
        for one in form.fields
    )
    return form.model_copy(update={"fields": tuple(fields)})
