"""A day's stand-up. The answers are their authors' own, and all that the agent adds is an overview."""

import re
from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.records import Section
from agents.records.bulletin import Bulletin
from agents.records.standup import RollCall, Summary
from agents.reports.bulletin import LeadReply, led
from agents.text import clipped, day

READ = 40_000
"""Characters of the answers, and as many of the blockers, that the model is given."""
SPOKEN = re.compile(r"[\"“”«»]|\bI\b|\b([Ww]e|[Mm]y|[Oo]ur|me|us)\b(?!-)")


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


# FORWARD
# fmt: off
# ruff: noqa: E402, E501, F811, I001, RUF022, RUF100
from agents.records.standup import Answer as Answer  # noqa: E402 FORWARD
from agents.records.standup import Blocker as Blocker  # noqa: E402 FORWARD
from agents.records.standup import RollCall as RollCall  # noqa: E402 FORWARD
from agents.records.standup import Summary as Summary  # noqa: E402 FORWARD
__all__ = ['Answer', 'Blocker', 'RollCall', 'Summary']  # FORWARD
