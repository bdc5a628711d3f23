"""The subjects of a triage: a complaint in Slack, or red CI. Their words are the run's transcript."""

from collections.abc import Collection
from typing import Self

from pydantic import BaseModel

from agents.records import Card, Occasion
from agents.text import short


class ShownCard(BaseModel, frozen=True):
    """One of the bot's own cards, or what a step of its said on stopping."""

    id: str
    agent: str | None
    text: str


class ReportedRun(BaseModel, frozen=True):
    """The run in whose thread a complaint was made, as it then stood."""

    sources: tuple[str, ...]
    """The ids of its subject, and of whatever its cards draw on."""
    meeting: str | None
    prompts: dict[str, str | None]
    """The hash of the prompt of each agent that worked on it. None for plain code and plain rules."""
    shown: tuple[ShownCard, ...]
    picked: str | None = None
    """The card that the person said they meant."""


class Report(Occasion, frozen=True):
    kind = "bug report"
    prefix = "REP"
    plural = "Bug reports"

    chosen: tuple[int, ...] = ()
    """The lines of the message on which the shortcut was used."""
    scene: ReportedRun | None = None

    @property
    def draws_on(self) -> Collection[str]:
        return self.scene.sources if self.scene else ()

    def without(self, erased: Collection[str]) -> Self:
        return self.forgotten() if set(erased).intersection(self.draws_on) else self

    def forgotten(self) -> Self:
        return self.model_copy(update={"scene": None})


class Breakage(Occasion, frozen=True):
    kind = "red build"
    prefix = "RED"
    plural = "Red builds"

    repository: str
    """The repository, as owner/name."""
    branch: str
    commit: str
    """The first commit on which it was seen."""
    url: str
    green_at: str | None = None
    """The commit on which all that had failed has since passed."""

    def card(self) -> Card:
        return Card(f"{self.branch} of {self.repository} at {short(self.commit)}")
