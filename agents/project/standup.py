"""A day's stand-up. The answers are their authors' own, and all that the agent adds is an overview."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel

from agents.base import Agent, Context, NothingToDo
from agents.records import Card, Occasion, Record, Section
from agents.reports.bulletin import Bulletin, LeadReply, led
from agents.text import clipped, counted, day

READ = 40_000
"""Characters of the answers, and as many of the blockers, that the model is given."""
SPOKEN = re.compile(r"[\"“”«»]|\bI\b|\b([Ww]e|[Mm]y|[Oo]ur|me|us)\b(?!-)")


class Answer(BaseModel, frozen=True):
    name: str
    replies: tuple[tuple[str, str], ...]
    """Each question, with what they submitted. Their blocker is listed apart."""


class Absence(BaseModel, frozen=True):
    name: str
    why: Literal["missing", "skipped", "away"]


class Blocker(BaseModel, frozen=True):
    id: int
    name: str
    text: str
    since: dt.date
    cleared_by: str | None = None
    """Their name."""


class RollCall(Occasion, frozen=True):
    """Who answered what. Code revises it for late answers and edits, and its route then runs again."""

    kind = "roll call"
    standing = True

    day: dt.date
    blockers: tuple[Blocker, ...] = ()
    answers: tuple[Answer, ...] = ()
    absences: tuple[Absence, ...] = ()

    @property
    def title(self) -> str:
        return f"Stand-up, {day(self.day)}"

    @property
    def in_the_way(self) -> list[Blocker]:
        return [blocker for blocker in self.blockers if not blocker.cleared_by]

    @property
    def blank(self) -> bool:
        return not (self.blockers or self.answers or self.absences)

    @property
    def worth_posting(self) -> bool:
        return bool(self.answers or self.in_the_way or self.absent("missing"))

    @property
    def tally(self) -> str:
        blockers = counted(len(self.in_the_way), "blocker") if self.in_the_way else "No blockers"
        return f"{blockers}  ·  {len(self.answers)} of {len(self.answers) + len(self.absences)} answered"

    def absent(self, why: str) -> list[str]:
        return [absence.name for absence in self.absences if absence.why == why]

    def card(self) -> Card:
        return Card(self.title)

    def forgotten(self) -> Self:
        return type(self)(day=self.day)


class Summary(Record, frozen=True):
    kind = "stand-up"
    prefix = "STU"
    plural = "Stand-ups"
    standing = True

    title: str
    covers: str
    """The roll call's hash, so that an approval covers the answers as they were shown."""
    lead: str = ""
    lead_failure: str | None = None

    def card(self) -> Card:
        # Without the lead: once approved, a card is open to the project, and the lead goes on changing.
        return Card(self.title)


class StandupWriter(Agent[RollCall, Summary]):
    name = "standup"
    group = "project"
    title = "Stand-up"
    produces = (Summary,)
    tier = "quick"
    reply = LeadReply
    without_key = "the answers alone"

    def run(self, subject: RollCall, ctx: Context) -> Sequence[Summary]:
        (summary,) = self.run_offline(subject, ctx)
        if not subject.answers or ctx.rejected(Summary):
            return [summary]
        written = led(_as_facts(subject), ctx)
        lead, failure = written.lead, written.lead_failure
        if SPOKEN.search(lead):
            lead, failure = "", "It read as someone's own words, so it is left out."
        return [summary.model_copy(update={"lead": lead, "lead_failure": failure})]

    def run_offline(self, subject: RollCall, ctx: Context) -> Sequence[Summary]:
        if subject.blank:
            raise NothingToDo
        return [Summary(title=subject.title, covers=subject.hash)]


def _as_facts(roll: RollCall) -> Bulletin:
    blockers = [
        f"{one.name} ({'new' if one.since == roll.day else f'since {day(one.since)}'}): {one.text}"
        for one in roll.in_the_way
    ]
    answers = [f"{one.name}: {' | '.join(map(' '.join, one.replies))}" for one in roll.answers]
    sections = (
        Section(title=title, facts=tuple((clipped(line, READ // len(lines)),) for line in lines))
        for title, lines in (("Blockers", blockers), ("Answers", answers))
        if lines
    )
    return Bulletin(title=roll.title, sections=tuple(sections))


standup = StandupWriter()
