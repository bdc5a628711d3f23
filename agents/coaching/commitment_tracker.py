"""Finds the open actions and questions that a meeting completes or answers."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.memory import Entry, Memory
from agents.meetings.claims import Claim, grounded
from agents.meetings.earlier_items import as_records, by_meeting
from agents.meetings.material import background, numbered
from agents.records import Ask
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import MOST_COMPARED, Action, Closure, Question
from agents.text.relevance import closest_first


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
            transcript=numbered(ctx.run.transcript.lines),
            open=as_records("Item", items, ctx.run.origin),
            **background(ctx),
        )
        claims = {claim.item: claim for claim in reversed(reply.settled)}
        return [
            Closure(
                **grounded(claims[number], ctx.run.transcript),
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
    """Return the open actions and questions, oldest first, or raise NothingToDo.

    Those that a card already offers to close, or that a person has ruled on, are left out.
    """
    items = by_meeting(ctx.use(Memory).in_force(approved=(Action, Question), pending=(Question,)))
    closures = [*ctx.step.reviewed, *(entry.record for entry in ctx.use(Memory).pending(Closure))]
    offered = {closure.item for closure in closures if isinstance(closure, Closure)}
    items = [entry for entry in items if entry.origin.date <= ctx.run.origin.date and entry.id not in offered]
    # A private channel closes nothing of another's.
    items = [entry for entry in items if ctx.use(Memory).is_own(entry.origin) or not ctx.project.private]
    if not items:
        raise NothingToDo
    return items


def _likeliest(items: list[Entry[Item]], ctx: Context) -> list[Entry[Item]]:
    """Return the items that this meeting is likeliest to close, in their order.

    However old an item is, a meeting that speaks of it can close it.
    """
    if len(items) <= MOST_COMPARED:
        return items
    older, said = items[: -MOST_COMPARED // 2][::-1], " ".join(line.text for line in ctx.run.transcript.lines)
    closest = closest_first([one.record.text for one in older], [said])[: MOST_COMPARED // 2]
    return [*(older[position] for position in sorted(closest, reverse=True)), *items[-MOST_COMPARED // 2 :]]


commitment_tracker = CommitmentTracker()
