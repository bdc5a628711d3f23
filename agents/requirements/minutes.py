"""A meeting's summary, with its decisions, actions and open questions."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from agents.base import Agent, Context
from agents.meetings import offline_rules
from agents.meetings.claims import Claim, deadline_said, grounded, owner_said, unsaid_numbers
from agents.meetings.material import background, numbered
from agents.records import Card, Editable, Person, Record
from agents.records.meeting import MAX_STATEMENT, Item, Meeting
from agents.text import clipped, day
from agents.text.dates import deadline
from agents.text.numbers import in_digits
from agents.text.speech import says

MAX_POINTS = 6
MAX_POINT = 300

_ARCHITECTURE = r"architecture|database|schema|protocol|framework|queue|service|storage|api"


class Minutes(Record, frozen=True):
    kind = "minutes"
    prefix = "MIN"
    plural = "Minutes"

    key: str | None = "minutes"
    summary: Annotated[str, Field(min_length=1), Editable("Summary", multiline=True)]
    points: Annotated[tuple[str, ...], Editable("Points")] = ()
    speakers: tuple[str, ...] = ()

    def card(self) -> Card:
        facts = (("Spoke", clipped(" · ".join(self.speakers), MAX_POINT)),) if self.speakers else ()
        return Card(self.summary, facts=facts, points=self.points)


class Decision(Item, frozen=True):
    kind = "decision"
    prefix = "DEC"
    plural = "Decisions"

    architectural: Annotated[bool, Editable("Architectural")] = False
    grounds: tuple[str, ...] = ()
    """An experiment's figures, if it was decided on those."""

    def card(self) -> Card:
        return Card(self.text, labels=("architectural",) * self.architectural, points=self.grounds)


class Action(Item, frozen=True):
    kind = "action"
    prefix = "ACT"
    plural = "Actions"

    owner: Annotated[Person | None, Editable("Owner")] = None
    due: Annotated[dt.date | None, Editable("Due")] = None
    due_said: str | None = None
    """The deadline in the meeting's words, until a person sets the date themselves."""

    def card(self) -> Card:
        date = day(self.due) if self.due else None
        said = f"“{self.due_said}”" if self.due_said else None
        due = f"{date} ({said})" if date and said else date or said
        owner = ("Owner", self.owner or "nobody named")
        return Card(self.text, facts=(owner, ("Due", due)) if due else (owner,))

    def edited(self, changes: dict[str, Any]) -> Self:
        action = super().edited(changes)
        return action if action.due == self.due else action.model_copy(update={"due_said": None})

    def dated(self, day: dt.date) -> Self:
        if not self.due_said:
            return self
        return self.model_copy(update={"due": deadline(in_digits(self.due_said), day)})


class Question(Item, frozen=True):
    kind = "question"
    prefix = "QST"
    plural = "Open questions"

    def card(self) -> Card:
        return Card(self.text)


class DecisionClaim(Claim):
    architectural: bool


class ActionClaim(Claim):
    owner: str = Field(description="Empty unless someone took it on or was given it.")
    due: str = Field(description="The deadline, word for word. Empty if none was said.")


class Outcomes(BaseModel):
    decisions: list[DecisionClaim]
    actions: list[ActionClaim]


class MinutesReply(Outcomes):
    questions: list[Claim]
    summary: str
    points: list[str]


class MinuteTaker(Agent[Meeting, Record]):
    name = "minutes"
    group = "requirements"
    title = "Minutes"
    produces = (Minutes, Decision, Action, Question)
    tier = "standard"
    reply, opening = MinutesReply, Outcomes

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Record]:
        transcript = ctx.transcript
        reply = ctx.ask(MinutesReply, transcript=numbered(transcript.lines), **background(ctx))
        return [
            _minutes(reply, ctx),
            *self.drafts(subject, reply, ctx),
            *(Question(**grounded(claim, transcript)) for claim in reply.questions),
        ]

    def drafts(self, subject: Meeting, opening: Outcomes, ctx: Context) -> Sequence[Record]:
        return [
            *(
                Decision(**grounded(c, ctx.transcript), architectural=c.architectural)
                for c in opening.decisions
            ),
            *(_action(claim, ctx).dated(subject.date) for claim in opening.actions),
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Record]:
        summary = (
            "No summary: that needs Claude. The items are sentences picked by their wording, so expect gaps."
        )
        records: list[Record] = [Minutes(summary=summary, speakers=tuple(ctx.transcript.speakers))]
        for found in offline_rules.find(ctx.transcript):
            if found.kind == "decision":
                records.append(decision_by_wording(found))
            elif found.kind == "action":
                owner = ctx.person(found.owner) if found.owner else None
                records.append(Action(**found.fields, owner=owner, due_said=found.due).dated(subject.date))
            elif found.kind == "question":
                records.append(Question(**found.fields))
        return records


def decision_by_wording(found: offline_rules.Found) -> Decision:
    return Decision(**found.fields, architectural=bool(says(_ARCHITECTURE, found.fields["text"])))


def _minutes(reply: MinutesReply, ctx: Context) -> Minutes:
    summary = clipped(reply.summary, MAX_STATEMENT)
    points = tuple(clipped(point, MAX_POINT) for point in reply.points if point.strip())[:MAX_POINTS]
    warnings = [] if summary else ["Claude wrote no summary."]
    if numbers := unsaid_numbers("\n".join((summary, *points)), list(ctx.transcript.lines)):
        warnings.append(f"Not said in the meeting: {numbers}.")
    speakers = tuple(ctx.transcript.speakers)
    return Minutes(summary=summary or "(empty)", points=points, speakers=speakers, warnings=tuple(warnings))


def _action(claim: ActionClaim, ctx: Context) -> Action:
    fields = grounded(claim, ctx.transcript)
    owner = owner_said(claim.owner, fields["evidence"], ctx.transcript)
    due = deadline_said(claim.due, fields["evidence"], ctx.transcript)
    return Action(**fields, owner=ctx.person(owner) if owner else None, due_said=due)


minutes = MinuteTaker()
