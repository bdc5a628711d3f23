"""Drafts a meeting's summary, with its decisions, actions and open questions."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from agents.base import Agent, Context
from agents.meetings import offline_rules
from agents.meetings.claims import WeighedClaim, deadline_said, figure_warnings, grounded, owner_said
from agents.meetings.material import background, numbered
from agents.meetings.offline_rules import decision_by_wording
from agents.records import Record
from agents.records.item import MAX_STATEMENT
from agents.records.meeting import MAX_TITLE, Meeting
from agents.records.minutes import MAX_POINT, Action, Decision, Minutes, Question, Sentence
from agents.text import clipped
from agents.text.deadline_form import Deadline

MOST_SENTENCES = MAX_STATEMENT // MAX_POINT


class OutcomeClaim(WeighedClaim):
    architectural: bool


class ActionClaim(WeighedClaim):
    owner: str = Field(description="Empty unless someone took it on or was given it.")
    due: str = Field(description="The deadline, word for word. Empty if none was said.")
    due_form: Deadline | None = None


class CitedSentence(BaseModel):
    text: str
    lines: list[int]


class MinutesReply(BaseModel):
    decisions: list[OutcomeClaim]
    actions: list[ActionClaim]
    questions: list[WeighedClaim]
    summary: list[CitedSentence]
    title: str


class MinuteTaker(Agent[Meeting, Record]):
    name = "minutes"
    group = "requirements"
    title = "Minutes"
    produces = (Minutes, Decision, Action, Question)
    tier = "standard"
    reply = MinutesReply

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Record]:
        transcript = ctx.run.transcript
        reply = ctx.ask(MinutesReply, transcript=numbered(transcript.lines), **background(ctx))
        return [
            _of_meeting(_minutes(reply, ctx), ctx),
            *(Decision(**grounded(c, transcript), architectural=c.architectural) for c in reply.decisions),
            *(_action(claim, ctx).dated(subject.date) for claim in reply.actions),
            *(Question(**grounded(claim, transcript)) for claim in reply.questions),
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Record]:
        summary = (
            "No summary: that needs Claude. The items are sentences picked by their wording, so expect gaps."
        )
        records: list[Record] = [_of_meeting(Minutes(summary=summary, sentences=()), ctx)]
        for found in offline_rules.find(ctx.run.transcript):
            if found.kind == "decision":
                records.append(decision_by_wording(found))
            elif found.kind == "action":
                owner = ctx.project.person(found.owner) if found.owner else None
                records.append(Action(**found.fields, owner=owner, due_said=found.due).dated(subject.date))
            elif found.kind == "question":
                records.append(Question(**found.fields))
        return records


def _minutes(reply: MinutesReply, ctx: Context) -> Minutes:
    transcript = ctx.run.transcript
    sentences = tuple(
        Sentence(text=text, lines=tuple(cited.line for cited in transcript.cite(one.lines)))
        for one in reply.summary
        if (text := clipped(one.text, MAX_POINT))
    )[:MOST_SENTENCES]
    summary = " ".join(sentence.text for sentence in sentences)
    warnings = [] if summary else ["Claude wrote no summary."]
    warnings += figure_warnings(summary, transcript)
    return Minutes(
        summary=summary or "(empty)",
        sentences=sentences,
        title=clipped(reply.title, MAX_TITLE),
        warnings=tuple(warnings),
    )


def _of_meeting(minutes: Minutes, ctx: Context) -> Minutes:
    """Add who spoke, or else that the minutes rest on notes, which don't tell."""
    transcript = ctx.run.transcript
    known = {"from_notes": True} if transcript.notes else {"speakers": tuple(transcript.speakers)}
    return minutes.model_copy(update=known)


def _action(claim: ActionClaim, ctx: Context) -> Action:
    fields = grounded(claim, ctx.run.transcript)
    owner = owner_said(claim.owner, fields["evidence"], ctx.run.transcript)
    due = deadline_said(claim.due, fields["evidence"], ctx.run.transcript)
    person = ctx.project.person(owner) if owner else None
    return Action(**fields, owner=person, due_said=due, due_form=claim.due_form if due else None)


minutes = MinuteTaker()
