"""Finds the open actions and questions that a meeting completes or answers."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, StringConstraints

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.memory import Entry
from agents.meetings.claims import Claim, grounded
from agents.meetings.earlier import as_records, standing
from agents.meetings.material import background, numbered
from agents.records import Ask, Card, Editable, Record
from agents.records.meeting import MAX_STATEMENT, Item, Meeting
from agents.requirements.minutes import Action, Question
from agents.text.relevance import closest_first

MOST = 100
"""Open items in one request: beyond that, the latest half, and the rest that most resemble what was said."""


class Closure(Record, frozen=True):
    kind = "closure"
    prefix = "CLS"
    plural = "Done and answered"
    approve_label = "Close"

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


class Settled(Claim):
    item: int


class ClosuresReply(BaseModel):
    settled: list[Settled]


class CommitmentTracker(Agent[Meeting, Closure]):
    name = "commitment_tracker"
    group = "coaching"
    title = "Follow-ups"
    produces = (Closure,)
    tier = "standard"
    reply = ClosuresReply
    without_key = "refuses"
    optional = True

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Closure]:
        still_open = _still_open(ctx)
        items = _likeliest(still_open, ctx)
        left_out = len(still_open) - len(items)
        reply = ctx.ask(
            ClosuresReply,
            transcript=numbered(ctx.transcript.lines),
            open=as_records("Item", items, ctx.here),
            **background(ctx),
        )
        claims = {claim.item: claim for claim in reversed(reply.settled)}
        return [
            Closure(
                **grounded(claims[number], ctx.transcript),
                item=entry.id,
                outcome="done" if isinstance(entry.record, Action) else "answered",
                mentions=(entry.mention("closes"),),
                left_out=left_out,
            )
            for number, entry in enumerate(items, 1)
            if number in claims
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Closure] | Ask:
        _still_open(ctx)
        return super().run_offline(subject, ctx)


def _still_open(ctx: Context) -> list[Entry[Item]]:
    """Oldest first, less what a card already offers to close or a person has ruled on. Raises if none."""
    items = standing(ctx, approved=(Action, Question), pending=(Question,))
    closures = [*ctx.reviewed, *(entry.record for entry in ctx.memory.pending(Closure))]
    offered = {closure.item for closure in closures if isinstance(closure, Closure)}
    items = [entry for entry in items if entry.origin.date <= ctx.here.date and entry.id not in offered]
    # A private channel closes nothing of another's.
    items = [entry for entry in items if ctx.memory.is_own(entry.origin) or not ctx.private]
    if not items:
        raise NothingToDo
    return items


def _likeliest(items: list[Entry[Item]], ctx: Context) -> list[Entry[Item]]:
    """In their order. However old an item is, a meeting that speaks of it can close it."""
    if len(items) <= MOST:
        return items
    older, said = items[: -MOST // 2][::-1], " ".join(line.text for line in ctx.transcript.lines)
    closest = closest_first([one.record.text for one in older], [said])[: MOST // 2]
    return [*(older[position] for position in sorted(closest, reverse=True)), *items[-MOST // 2 :]]


def _left_out(count: int) -> str:
    return f"{count} open item{'s' * (count != 1)}, as only {MOST} are compared"


commitment_tracker = CommitmentTracker()
