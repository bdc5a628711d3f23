"""The agents' results for one commit of a pull request. Code keeps them up to date, as one comment."""

from collections.abc import Collection
from typing import Literal, Self

from pydantic import BaseModel

from agents.records import Card, Record
from agents.records.findings import ERASED, Meets
from agents.text import counted

Outcome = Literal["checked", "code checks only", "nothing to check", "not checked", "failed"]

MEETS: dict[Meets | None, str] = {
    "yes": "It meets {}.",
    "partly": "It meets only part of {}.",
    "no": "It does not meet {}.",
    "unknown": "The reviewer could not tell whether it meets {}.",
    None: "Whether it meets {} was not checked.",
}


class Trace(Record, frozen=True):
    """The chain from a requirement to a pull request.

    Its warnings are the gaps. They and the chain hold ids alone, so that they may be shown anywhere.
    """

    kind = "trace"
    prefix = "TRC"
    plural = "Traceability"

    key: str | None = "trace"
    ticket: str = ""
    """The ticket's key, such as TASK-12 or acme/api#7, or else the id of the requirement that the pull
    request names.
    """
    chain: tuple[str, ...] = ()
    words: str = ""
    """The requirement's text, or else the ticket's title."""
    serves: tuple[str, ...] = ()
    """The ids of the ticket's record and of the requirement, the nearer first."""
    against: str = ""
    """A hash of the words that a reviewer would now be given."""
    lapsed: bool = False
    """Whether the ticket or its requirement no longer stands as it was written."""

    @property
    def draws_on(self) -> Collection[str]:
        return self.serves

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"words": ""})

    def card(self) -> Card:
        facts = (("Asks for", self.words),) if self.words else ()
        return Card(" → ".join(self.chain) or "No ticket.", facts=facts)


class Point(BaseModel, frozen=True):
    id: str
    blocks: bool
    where: str
    text: str
    cites: str = ""

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"text": ERASED}) if self.cites in erased else self


class OtherCard(BaseModel, frozen=True):
    """A card of any other kind."""

    id: str
    text: str
    standing: Literal["waits for approval", "approved", "rejected", "not reviewed"]
    details: tuple[str, ...] = ()
    """Its figures and its warnings."""


class Part(BaseModel, frozen=True):
    """One agent's share."""

    title: str
    outcome: Outcome
    cause: str = ""
    """Why it failed or did not check."""
    summary: str = ""
    left_out: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()
    asides: tuple[OtherCard, ...] = ()
    reads_records: bool = True
    """Whether the agent is given the project's records even when the pull request names none."""
    warns_by_code: bool = False
    """Whether `left_out` surely holds none of a model's words."""

    @property
    def whole(self) -> bool:
        return self.outcome in ("checked", "nothing to check") and not self.left_out

    @property
    def tally(self) -> str:
        """What came of it, in none of a model's words."""
        found = [_counts(self.points), *(f"{aside.id} {aside.standing}" for aside in self.asides)]
        if self.outcome == "checked" and self.summary and not self.points:
            found.insert(0, "no findings")
        limits = [self.outcome if self.outcome != "checked" else "", "some left out" if self.left_out else ""]
        return ", ".join(filter(None, (*found, *limits))) or "checked"


class Verdict(Record, frozen=True):
    kind = "reviewed pull request"
    prefix = "VRD"
    plural = "Reviewed pull requests"

    repository: str
    number: int
    title: str
    commit: str
    parts: tuple[Part, ...]
    ticket: str = ""
    meets: Meets | None = None
    meets_because: str = ""
    chain: tuple[str, ...] = ()
    words: str = ""
    """What the ticket or its requirement asks for."""
    gaps: tuple[str, ...] = ()
    lapsed: bool = False
    """Whether the ticket or its requirement no longer stands as it was written."""
    serves: tuple[str, ...] = ()
    told: bool = True
    """Whether its agents may ever have been given words that are not in the repository."""

    @property
    def points(self) -> list[Point]:
        return [point for part in self.parts for point in part.points]

    @property
    def headline(self) -> str:
        """The verdict in a line, which has none of a model's words."""
        blocked, whole = any(point.blocks for point in self.points), all(part.whole for part in self.parts)
        read = any(part.outcome == "checked" and part.summary for part in self.parts)
        waiting = [a.id for part in self.parts for a in part.asides if a.standing == "waits for approval"]
        refused = [a.id for part in self.parts for a in part.asides if a.standing == "rejected"]
        if blocked:
            found = f"{_counts(self.points)}."
        elif read:
            nits = f", {_counts(self.points)}" if self.points else ""
            found = f"No blockers{'' if whole else ' in what was checked'}{nits}."
        elif whole:
            found = "No code was checked."
        else:
            found = "Not checked." + (f" Code checks found {_counts(self.points)}." if self.points else "")
        doubt = not (read and whole) or waiting or self.lapsed or (self.ticket and self.meets != "yes")
        sentences = [
            "❌" if blocked or refused or self.meets == "no" else "⚠️" if doubt else "✅",
            found,
            *["Not everything was checked."] * (blocked and not whole),
            MEETS[self.meets].format(self.ticket or "its ticket") if self.ticket or self.meets else "",
            "What was asked for has changed." if self.lapsed else "",
            f"To approve: {', '.join(waiting)}." if waiting else "",
            f"Rejected: {', '.join(refused)}." if refused else "",
        ]
        return " ".join(filter(None, sentences))

    @property
    def draws_on(self) -> Collection[str]:
        return (*self.serves, *(point.cites for point in self.points if point.cites))

    def without(self, erased: Collection[str]) -> Self:
        parts = tuple(
            part.model_copy(update={"points": tuple(point.without(erased) for point in part.points)})
            for part in self.parts
        )
        return self.model_copy(update={"words": "", "meets_because": "", "parts": parts})

    def card(self) -> Card:
        return Card(f"{self.title} ({self.headline})")


def _counts(points: Collection[Point]) -> str:
    blockers = sum(point.blocks for point in points)
    counts = ((blockers, "blocker"), (len(points) - blockers, "nit"))
    return " and ".join(counted(number, name) for number, name in counts if number)
