"""Builds bulletins, such as digests. Code gathers the facts, and a model may add only a lead."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from agents.base import Agent, Context, Failure, Unavailable
from agents.records import Fact, Section
from agents.records.bulletin import Bulletin, Period
from agents.text import clipped
from agents.text.figures import unsaid
from agents.text.markdown import flat

MOST = 30
"""The most facts kept in a section."""
MAX_LEAD = 400


class LeadReply(BaseModel):
    lead: str


T = TypeVar("T")
P = TypeVar("P", bound=Period)
B = TypeVar("B", bound=Bulletin)


def section(title: str, about: Sequence[T], fact: Callable[[T], Fact], total: int = 0) -> tuple[Section, ...]:
    """Return a section, or none if there is nothing to say.

    Only what is kept becomes a fact, as each link is a call to Slack.
    """
    facts = tuple(map(fact, about[:MOST]))
    return (Section(title=title, facts=facts, more=max(total, len(about)) - len(facts)),) if facts else ()


class BulletinWriter(Agent[P, B]):
    tier = "quick"
    reply = LeadReply
    facts_first = True
    without_key = "the facts alone"

    def run(self, subject: P, ctx: Context) -> Sequence[B]:
        return self.complete(self.run_offline(subject, ctx), ctx)

    def complete(self, facts: Sequence[B], ctx: Context) -> Sequence[B]:
        return [with_lead(one, ctx) if one.sections else one for one in facts]

    @abstractmethod
    def run_offline(self, subject: P, ctx: Context) -> Sequence[B]:
        """Return the facts, which are the same with a key and without."""


def with_lead(bulletin: B, ctx: Context) -> B:
    """Return the bulletin with a lead by the agent's own prompt, unless that names a figure or a record that
    the facts do not.
    """
    facts = "\n".join(map(flat, bulletin.as_text().splitlines()))
    try:
        lead = clipped(ctx.ask(LeadReply, facts=facts).lead, MAX_LEAD)
    except Unavailable:
        raise  # The facts are out already, so the lead can wait.
    except Failure as failure:
        return bulletin.model_copy(update={"lead_failure": str(failure)})
    ids = r"\b[A-Z][A-Z0-9]+-\d+\b"
    counts = " ".join(str(len(one.facts) + one.more) for one in bulletin.sections)
    strays = set(re.findall(ids, lead)) - set(re.findall(ids, facts))
    if strays or unsaid(re.sub(ids, "", lead), f"{re.sub(ids, '', facts)} {counts}"):
        cause = "It said something that the facts do not, so it is left out."
        return bulletin.model_copy(update={"lead_failure": cause})
    return bulletin.model_copy(update={"lead": lead})
