"""Where a project's tickets go, as far as a draft needs to know."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from pydantic import BaseModel, model_validator
from pydantic_core import PydanticCustomError

from agents.interfaces.memory import Placed

PRIORITY, ASSIGNEE, DUE = "priority", "assignee", "duedate"
"""The ids of the fields that a meeting can give a value for."""

NOT_FOUND, NOT_PLANNED, MOVED = "not found", "not planned", "moved to"
"""How the status begins of an issue that was not done, and will not be done there."""


def dropped(place: Placed) -> bool:
    return (place.status or "").startswith((NOT_FOUND, NOT_PLANNED, MOVED))


class Option(BaseModel, frozen=True):
    id: str
    name: str


class Choice(BaseModel, frozen=True):
    """A field whose label and options are data. Edit shows a menu, or a box if it has no options."""

    id: str
    label: str
    options: tuple[Option, ...] = ()
    value: str | None = None
    """An option's id, or what was typed."""
    required: bool = False
    holds: str = "string"
    """In the tracker's words. Edit knows "date" and "number"."""
    many: bool = False
    """Whether the tracker wants a list."""

    @property
    def shown(self) -> str | None:
        return next((option.name for option in self.options if option.id == self.value), self.value)

    def allows(self, value: str | None) -> bool:
        return value is None or not self.options or value in (option.id for option in self.options)

    def set_to(self, value: str | None) -> Self:
        """Raises ValidationError on a value that it can't hold."""
        return self.model_validate(dict(self) | {"value": value})

    @model_validator(mode="after")
    def _holds_its_value(self) -> Self:
        words = {"label": self.label, "value": self.value}
        if not self.allows(self.value):
            raise PydanticCustomError("choice", "{label} has no option called “{value}”", words)
        if self.holds == "number" and not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", self.value or "0"):
            raise PydanticCustomError("choice", "{label} must be a number, such as 3 or 2.5", words)
        return self


class Form(BaseModel, frozen=True):
    """What a tracker asks of one type of issue, beside its title and description."""

    type: Option | None = None
    """None where issues have no types."""
    fields: tuple[Choice, ...] = ()
    """Those that are required and have no default, and any of priority, assignee and due date."""
    labelled: bool = True
    """Whether a new issue can be given labels."""


@dataclass(frozen=True)
class Issue:
    key: str
    url: str
    title: str
    description: str


class Issues(Protocol):
    def key_of(self, name: str, repository: str) -> str | None:
        """TASK-12 or acme/api#7, if the name is of this project's. #7 is of that repository."""

    def read(self, key: str) -> Issue | None:
        """As it now stands. None if there is none that this channel may see."""


class Tracker(Protocol):
    @property
    def home(self) -> str:
        """A Jira project's key, or a GitHub repository's owner/name."""

    def forms(self) -> Sequence[Form]:
        """At least one. Priorities are listed with the highest first."""

    def account(self, user: str, name: str) -> str | None:
        """The account there of a Slack user who has this name, if it is known for certain."""
