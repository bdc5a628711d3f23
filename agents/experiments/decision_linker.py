"""Finds what a meeting says that bears on an open decision."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Agent, Context, NothingToDo
from agents.experiments.scoring import open_decisions
from agents.interfaces.memory import Entry, Memory
from agents.meetings.claims import Claim, grounded
from agents.meetings.material import background, numbered
from agents.records import Ask
from agents.records.experiments import OpenDecision, Passage
from agents.records.meeting import Meeting
from agents.text.markdown import flat


class Link(Claim):
    decision: int


class PassagesReply(BaseModel):
    passages: list[Link]


class DecisionLinker(Agent[Meeting, Passage]):
    name = "decision_linker"
    group = "experiments"
    title = "Open decisions"
    produces = (Passage,)
    tier = "standard"
    reply = PassagesReply
    without_key = "refuses"
    optional = True

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Passage]:
        decisions = dict(enumerate(_still_open(ctx), 1))
        rows = (
            flat(f"Decision {number}: {one.record.text} Criteria: {'; '.join(one.record.criteria)}")
            for number, one in decisions.items()
        )
        transcript = ctx.run.transcript
        reply = ctx.ask(
            PassagesReply, transcript=numbered(transcript.lines), open="\n".join(rows), **background(ctx)
        )
        return [
            Passage(**grounded(link, transcript), decision=decision.id, question=decision.record.text)
            for link in reply.passages
            if (decision := decisions.get(link.decision))
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Passage] | Ask:
        _still_open(ctx)
        return super().run_offline(subject, ctx)


def _still_open(ctx: Context) -> list[Entry[OpenDecision]]:
    if not (decisions := open_decisions(ctx.use(Memory))):
        raise NothingToDo
    return decisions


decision_linker = DecisionLinker()
