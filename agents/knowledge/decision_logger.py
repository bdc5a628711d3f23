"""Finds what was decided in a Slack thread, which is read as a meeting in writing."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.meetings import offline_rules
from agents.meetings.claims import DecisionClaim, grounded
from agents.meetings.material import background, numbered
from agents.meetings.offline_rules import decision_by_wording
from agents.records.item import MAX_STATEMENT
from agents.records.meeting import Discussion
from agents.records.minutes import Decision
from agents.records.transcript import THREAD
from agents.text import clipped

AS_WRITTEN = "No rule found a decision, so this is the chosen message as it was written. Edit it into one."
LOGGED = "It has been logged from this thread before."


class ThreadReply(BaseModel):
    decisions: list[DecisionClaim]


class DecisionLogger(Agent[Discussion, Decision]):
    name = "decision_logger"
    group = "knowledge"
    title = "Decision"
    produces = (Decision,)
    tier = "standard"
    reply = ThreadReply

    def run(self, subject: Discussion, ctx: Context) -> Sequence[Decision]:
        thread, chosen = ctx.run.transcript, ", ".join(map(str, subject.chosen))
        reply = ctx.ask(ThreadReply, transcript=numbered(thread.lines), chosen=chosen, **background(ctx))
        found = [Decision(**grounded(c, thread), architectural=c.architectural) for c in reply.decisions]
        return [_unless_logged(one, subject, ctx) for one in found]

    def run_offline(self, subject: Discussion, ctx: Context) -> Sequence[Decision]:
        """Draft a decision from the chosen message, as rules can't tell which of a thread's messages won."""
        thread, chosen = ctx.run.transcript, subject.chosen
        found = [decision_by_wording(one) for one in offline_rules.find(thread) if one.kind == "decision"]
        evidence = thread.cite(chosen)
        if not evidence or (found and thread.format != THREAD):  # In pasted text, nothing was chosen.
            return found
        inside = [one for one in found if any(line.line in chosen for line in one.evidence)]
        later = [one for one in found if all(line.line > max(chosen) for line in one.evidence)]
        warnings = [] if inside else [AS_WRITTEN]
        warnings += [f"A later message may change this: “{clipped(one.text, 200)}”" for one in later[-1:]]
        text = clipped(" ".join(line.quote for line in evidence), MAX_STATEMENT)
        architectural = any(one.architectural for one in inside)
        draft = Decision(text=text, evidence=evidence, architectural=architectural, warnings=tuple(warnings))
        return [_unless_logged(draft, subject, ctx)]


def _unless_logged(draft: Decision, subject: Discussion, ctx: Context) -> Decision:
    """Set aside a draft with the same best quote as an earlier one, unless the chosen message adds to it."""
    chosen = {one.quote for one in draft.evidence if one.line in subject.chosen}
    for earlier in ctx.step.reviewed:
        quotes = [one.quote for one in earlier.evidence]
        if quotes and [one.quote for one in draft.evidence[:1]] == quotes[:1] and chosen <= set(quotes):
            return draft.model_copy(update={"set_aside": LOGGED})
    return draft


decision_logger = DecisionLogger()
