"""Decides whether a task says enough to be planned. It asks one question at most."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Agent, Context, Remark
from agents.records import Ask, Card, Record
from agents.records.task import Task
from agents.repositories.material import notes, ticket
from agents.text import clipped


class Understanding(Record, frozen=True):
    kind = "understanding"
    prefix = "UND"
    plural = "The task, as understood"
    on_reject = "stop"

    text: str
    remarks: tuple[Remark, ...] = ()
    """What people told the clarifier, in their own words, for the planner to read."""

    def card(self) -> Card:
        return Card(self.text)


class ClarifierReply(BaseModel):
    understood: str
    question: str


class Clarifier(Agent[Task, Understanding]):
    name = "clarifier"
    group = "ship"
    title = "Clarify"
    produces = (Understanding,)
    tier = "quick"
    reply = ClarifierReply

    def run(self, subject: Task, ctx: Context) -> Sequence[Understanding] | Ask:
        answered = any(remark.question for remark in ctx.step.remarks)
        reply = ctx.ask(ClarifierReply, notes=notes(ctx.step.remarks), answered=answered, **ticket(subject))
        if reply.question.strip() and not answered:
            return Ask(question=clipped(reply.question, 600))
        text = clipped(reply.understood.strip() or subject.title, 600)
        return [Understanding(text=text, remarks=tuple(ctx.step.remarks))]


clarifier = Clarifier()
