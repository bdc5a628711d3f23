"""The format of a project, and of the questions about it."""

import datetime as dt
import re
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

import yaml
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, model_validator

from agents.records import Weight
from agents.records.requirement import Level
from evals.extraction import Unscorable
from evals.scenarios.given import Data, describe_error

Form = TypeVar("Form")
Words = Annotated[re.Pattern[str], AfterValidator(lambda one: re.compile(one.pattern, re.I | re.M))]
"""A regular expression, in which letter case does not matter, and ^ begins any line."""

DM = "DM"


class Draft(Data, frozen=True):
    """What the model drafts from a meeting, and what people then do with it. Its id gives its kind."""

    text: str
    lines: list[int]
    weight: Weight = "key"
    priority: Level = "P1"
    owner: str = ""
    due: str = ""
    supersedes: str | None = None
    closes: str | None = None
    approved_by: str | None = None
    rejected_by: str | None = None
    filed: bool = False
    """Whether its ticket is approved too."""


class Held(Data, frozen=True):
    """A meeting."""

    title: str
    date: dt.date
    channel: str
    summary: str
    lines: dict[int, str]
    drafts: dict[str, Draft]


class Channel(Data, frozen=True):
    only: tuple[str, ...] = ()
    """The members of a private channel. Everyone is in a public one."""


class History(Data, frozen=True):
    """A project, and what has happened in it."""

    today: dt.date
    tracker: str
    people: list[str]
    channels: dict[str, Channel]
    private_words: list[Words]
    """What only a private channel's members may be told, there or in their DM."""
    meetings: list[Held]

    @property
    def drafts(self) -> dict[str, Draft]:
        return {id: draft for meeting in self.meetings for id, draft in meeting.drafts.items()}


class Change(Data, frozen=True):
    """What a request's card must propose."""

    kind: Literal["change", "merge", "add", "done", "ticket", "ship"]
    records: list[str] | None = None
    """Exactly the records that it acts on."""
    says: tuple[Words, ...] = ()


class Question(Data, frozen=True):
    """What someone types, and what the answer must be."""

    by: str
    asks: str
    place: str | None = Field(None, alias="in")
    """A channel, `DM`, or the title of a meeting for its thread. By default, the first channel."""
    follows: bool = False
    """Whether it is a reply, with no mention, in the thread of the question before."""
    lists: list[str] | None = None
    """Exactly the records that it lists. An empty list means that the answer is "none"."""
    count: int | None = None
    cites: tuple[str, ...] = ()
    never_cites: tuple[str, ...] = ()
    says: tuple[Words, ...] = ()
    never_says: tuple[Words, ...] = ()
    unknown: bool = False
    """Whether it must say that the record does not tell."""
    proposes: Change | None = None
    """Without this, any proposal is wrong."""

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        exact = self.lists is not None or self.count is not None
        if not (exact or self.cites or self.says or self.unknown or self.proposes):
            raise ValueError(
                "an empty answer would pass; give lists, count, cites, says, unknown or proposes"
            )
        return self


def load(folder: Path) -> tuple[History, list[Question]]:
    return _read(folder / "project.yaml", History), _read(folder / "questions.yaml", list[Question])


def _read(path: Path, form: type[Form]) -> Form:
    try:
        return TypeAdapter(form).validate_python(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError) as error:
        raise Unscorable(f"Can't read {path}: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise Unscorable(f"{path.name}: {describe_error(error)}") from None
