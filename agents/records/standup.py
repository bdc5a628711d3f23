"""A day's stand-up: who answered what, and its summary."""

import datetime as dt
from typing import Literal, Self

from pydantic import BaseModel

from agents.records import Card, Occasion, Record
from agents.text import counted, day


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
    """That person's name."""


class RollCall(Occasion, frozen=True):
    """Who answered what. Code revises it for late answers and edits, and its route then runs again."""

    kind = "roll call"
    auto_updated = True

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
    auto_updated = True

    title: str
    covers: str
    """The roll call's hash, so that an approval covers the answers as they were shown."""
    lead: str = ""
    lead_failure: str | None = None

    def card(self) -> Card:
        # The lead is left out: an approved card is open to the project, and the lead goes on changing.
        return Card(self.title, retry="Retry" if self.lead_failure else None)
