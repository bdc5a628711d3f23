"""A message of facts that code has gathered, such as a digest. A model may add a lead, and nothing else."""

import datetime as dt
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from agents.base import Agent, Context, Failure, Unavailable
from agents.interfaces.activity import Span
from agents.meetings.material import flat
from agents.records import Card, Cite, Fact, Occasion, Record, Section, spelled
from agents.text import clipped
from agents.text.numbers import unsaid

MOST = 30
"""Facts kept in a section."""
ON_CARD = 8
ROOM = 9_000
"""Characters for the facts, of the 13,000 or so that a Slack message holds."""
MARKUP = 70
"""What each part of a fact costs beside its text."""
MAX_LEAD = 400


class Period(Occasion, frozen=True):
    """The time that a bulletin covers."""

    since: float
    until: float
    zone: str
    asked: bool = False
    """A person is waiting for it, so silence would look like a fault."""

    @property
    def span(self) -> Span:
        return Span(self.since, self.until)

    @property
    def today(self) -> dt.date:
        return self.date_of(self.until)

    def date_of(self, moment: float) -> dt.date:
        return dt.datetime.fromtimestamp(moment, ZoneInfo(self.zone)).date()


class Bulletin(Record, frozen=True):
    key: str | None = "bulletin"
    title: str
    lead: str = ""
    lead_failure: str | None = None
    """The facts go out all the same, with this cause and Retry."""
    sections: tuple[Section, ...] = ()

    @property
    def on_card(self) -> int:
        """Facts shown in each section, if there is room."""
        return ON_CARD

    def card(self) -> Card:
        cuts = (tuple(_cut(one, most) for one in self.sections) for most in range(self.on_card, 0, -1))
        fitting = next((cut for cut in cuts if _size(cut) <= ROOM), ())
        failure = f"❌ The lead failed. {self.lead_failure}" if self.lead_failure else ""
        return Card(self.lead or failure, title=self.title, sections=fitting)

    def document(self) -> str | None:
        return None if self.card().sections == self.sections else f"{self.title}\n\n{self.as_text()}"

    def as_text(self) -> str:
        lines = []
        for one in self.sections:
            more = [f"- and {one.more} more"] * bool(one.more)
            lines += [f"{one.title}:", *(f"- {spelled(fact)}" for fact in one.facts), *more, ""]
        return "\n".join(lines).strip()

    @property
    def draws_on(self) -> Collection[str]:
        return {name for one in self.sections for fact in one.facts for name in _cited(fact)}

    def without(self, erased: Collection[str]) -> Self:
        kept = (
            one.model_copy(update={"facts": tuple(f for f in one.facts if _cited(f).isdisjoint(erased))})
            for one in self.sections
        )
        lead = "Some of this came from a meeting that has been forgotten, and is erased."
        return self.model_copy(update={"lead": lead, "sections": tuple(one for one in kept if one.facts)})


class LeadReply(BaseModel):
    lead: str


T = TypeVar("T")
P = TypeVar("P", bound=Period)
B = TypeVar("B", bound=Bulletin)


def section(title: str, about: Sequence[T], fact: Callable[[T], Fact], total: int = 0) -> tuple[Section, ...]:
    """Empty with nothing to say. Only what is kept becomes a fact, as each link is a call to Slack."""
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
        return [led(one, ctx) if one.sections else one for one in facts]

    @abstractmethod
    def run_offline(self, subject: P, ctx: Context) -> Sequence[B]:
        """The facts, which are the same with a key and without."""


def led(bulletin: B, ctx: Context) -> B:
    """With a lead by the agent's own prompt, unless that names a figure or a record that the facts do not."""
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


def _cited(fact: Fact) -> set[str]:
    return {part.id for part in fact if isinstance(part, Cite)}


def _cut(section: Section, most: int) -> Section:
    kept = section.facts[:most]
    return Section(title=section.title, facts=kept, more=section.more + len(section.facts) - len(kept))


def _size(cut: Sequence[Section]) -> int:
    parts = sum(len(fact) + 1 for one in cut for fact in one.facts) + 4 * len(cut)
    return sum(len(one.model_dump_json()) for one in cut) + MARKUP * parts
