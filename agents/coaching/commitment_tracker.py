"""Finds the open actions and questions that a meeting settles, and the actions that it passes over."""

import datetime as dt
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
from agents.records.unmentioned import Unmentioned
from agents.reports.work import BUILT_ON
from agents.text.record_ids import is_named
from agents.text.relevance import closest_first

MOST_NAMED = 10
NAMED_FOR = dt.timedelta(weeks=8)
"""An older action is only counted, as closing one redraws every recap that names it."""


class Settled(Claim):
    item: int


class ClosuresReply(BaseModel):
    settled: list[Settled]
    discussed: list[int]


class CommitmentTracker(Agent[Meeting, Closure | Unmentioned]):
    name = "commitment_tracker"
    group = "coaching"
    title = "Follow-ups"
    produces = (Closure, Unmentioned)
    tier = "standard"
    reply = ClosuresReply
    without_key = "the open actions only"
    optional = True

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Closure | Unmentioned]:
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
        closures = [
            Closure(
                **grounded(claims[number], ctx.run.transcript)
                | {"weight": "minor" if entry.weight == "minor" else None},
                item=entry.id,
                outcome="done" if isinstance(entry.record, Action) else "answered",
                mentions=(entry.mention("closes"),),
                left_out=left_out,
            )
            for number, entry in enumerate(items, 1)
            if number in claims
        ]
        raised = {*claims, *reply.discussed}
        passed_over = [entry for number, entry in enumerate(items, 1) if number not in raised]
        return [*closures, *_unmentioned(passed_over, ctx)]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Closure | Unmentioned] | Ask:
        """List the open actions. Which of them the meeting spoke of or settled takes a model to tell."""
        return _unmentioned(_still_open(ctx), ctx) or super().run_offline(subject, ctx)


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


def _unmentioned(items: list[Entry[Item]], ctx: Context) -> list[Unmentioned]:
    """Return a record of the channel's own key actions among these items, or none if there are none."""
    memory, said = ctx.use(Memory), " ".join(line.text for line in ctx.run.transcript.lines)
    actions = []
    for entry in reversed(items):
        if isinstance(entry.record, Action) and entry.weight == "key" and memory.is_own(entry.origin):
            tickets = [one.placed for one in map(memory.entry, entry.sources(BUILT_ON)) if one and one.placed]
            # The model is shown no ids, so it can't tell which item a spoken one means.
            named = any(is_named(key, said) for key in (entry.id, *(ticket.key for ticket in tickets)))
            if not named and not any(ticket.done for ticket in tickets):
                actions.append(entry)
    recent = [entry for entry in actions if ctx.run.origin.date - entry.origin.date <= NAMED_FOR]
    # Of the relations, this is the one that never makes a link.
    mentions = tuple(entry.mention("resembles") for entry in recent[:MOST_NAMED])
    return [Unmentioned(mentions=mentions, more=len(actions) - len(mentions))] if mentions else []


commitment_tracker = CommitmentTracker()
