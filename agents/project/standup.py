"""Adds an overview to a day's stand-up. The answers stay in their authors' own words."""

import re
from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.records import Section
from agents.records.bulletin import Bulletin
from agents.records.standup import RollCall, Summary
from agents.reports.bulletin_writer import LeadReply, with_lead
from agents.text import clipped, day

READ = 40_000
"""The most characters of the answers, and as many of the blockers, that the model is given."""
FIRST_PERSON = re.compile(r"[\"“”«»]|\bI\b|\b([Ww]e|[Mm]y|[Oo]ur|me|us)\b(?!-)")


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
        if not subject.answers or ctx.run.rejected(Summary):
            return [summary]
        written = with_lead(_as_facts(subject), ctx)
        lead, failure = written.lead, written.lead_failure
        if FIRST_PERSON.search(lead):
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
