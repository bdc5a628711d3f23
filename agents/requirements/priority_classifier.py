"""Gives each requirement a priority, going by what was said of it."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Checker, Context
from agents.meetings.material import background, in_order, listed, numbered
from agents.records import Ref, Saved
from agents.records.requirement import P0, Level, Priority, Requirement
from agents.requirements.excerpts import excerpts
from agents.text import clipped
from agents.text.speech import says

SHARE = 0.12
LEAST = 3000

_URGENT = (
    r"(a )?(release |launch )?blocker|show-?stopper|critical|urgent|non-negotiable|(top|highest) priority|p0"
    r"|must-have|required by law|legal requirement"
)
RULES: tuple[tuple[Level, str], ...] = (
    ("P2", rf"(not|never|no longer|\w+n't) (\w+ ){{0,2}}({_URGENT}|a priority|essential)"),
    ("P0", rf"{_URGENT}|(can't|cannot|won't) (ship|launch|release|go live) (\w+ )?(without|until|unless)"),
    ("P2", r"nice[- ]to[- ]have|low(er|est)? priority|p2|eventually|if (we have|there's|there is) time"),
)


class Ranking(BaseModel):
    draft: int
    reason: str
    level: Level


class PriorityReply(BaseModel):
    rankings: list[Ranking]


class PriorityClassifier(Checker[Requirement, Priority]):
    name = "priority_classifier"
    group = "requirements"
    title = "Priority"
    produces = (Priority,)
    checks = (Requirement,)
    tier = "quick"
    reply = PriorityReply

    def run(self, subject: Sequence[Saved[Requirement]], ctx: Context) -> Sequence[Priority]:
        drafts = in_order(subject)
        lines = excerpts(ctx.run.transcript, drafts, SHARE, LEAST)
        reply = ctx.ask(PriorityReply, transcript=numbered(lines), drafts=listed(drafts), **background(ctx))
        given = {ranking.draft: (ranking.level, clipped(ranking.reason)) for ranking in reply.rankings}
        return [_note(draft.ref, *given.get(number, (None, ""))) for number, draft in enumerate(drafts, 1)]

    def run_offline(self, subject: Sequence[Saved[Requirement]], ctx: Context) -> Sequence[Priority]:
        return [_note(draft.ref, *_by_wording(draft.record)) for draft in subject]


def _by_wording(requirement: Requirement) -> tuple[Level, str]:
    said = " ".join(evidence.quote for evidence in requirement.evidence) or requirement.text
    for level, pattern in RULES:
        if words := says(pattern, said):
            return level, f"Someone said “{words}”."
    return "P1", ""


def _note(about: Ref, level: Level | None, reason: str) -> Priority:
    warnings = {
        "P0": (P0,),
        None: ("Not checked: the priority check skipped it.",),
    }
    return Priority(about=about, level=level, reason=reason, warnings=warnings.get(level, ()))


priority_classifier = PriorityClassifier()
