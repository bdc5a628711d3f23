"""Where a project's tickets go, as far as a draft needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.interfaces.memory import Placed
from agents.records import Option
from agents.records.ticket_fields import Form

DROPPED = NOT_FOUND, NOT_PLANNED, MOVED = "not found", "not planned", "moved to"
"""How the status begins of an issue that was not done, and will not be done there."""


def dropped(place: Placed) -> bool:
    return (place.status or "").startswith(DROPPED)


@dataclass(frozen=True)
class Issue:
    key: str
    url: str
    title: str
    description: str
    status: str = ""
    """In the tracker's words, or NOT_PLANNED if it was closed without the work."""
    done: bool = False
    assignee: Option | None = None
    """The account and the name of whoever has it."""
    type: str = ""
    is_parent: bool = False
    """Whether new issues go under it: it is an epic or, where there are none, has issues under it."""
    updated_at: float = 0
    restricted: bool = False
    """Whether only some of the project's people may see it. Its title and description are then empty."""

    @property
    def open(self) -> bool:
        return not (self.done or self.status == NOT_PLANNED)

    @property
    def summary(self) -> str:
        """How a card names it: "TASK-240, In Progress, Sam"."""
        return ", ".join(filter(None, (self.key, self.status, self.assignee.name if self.assignee else None)))


class Issues(Protocol):
    def key_of(self, name: str, repository: str) -> str | None:
        """Return an issue's full key, such as TASK-12 or acme/api#7, if the name is of this project's.

        #7 is of that repository.
        """

    def read(self, key: str) -> Issue | None:
        """Return an issue as it now stands, or None if there is none that this channel may see."""


class Tracker(Protocol):
    @property
    def home(self) -> str:
        """A Jira project's key, or a GitHub repository's owner/name."""

    def forms(self) -> Sequence[Form]:
        """Return the form of each type of issue.

        There is at least one. Priorities are listed with the highest first.
        """

    def people(self) -> Sequence[Option]:
        """Return up to a hundred accounts that can be assigned issues, or none if they can't be listed."""

    def account(self, user: str, name: str) -> str | None:
        """Return the account there of a Slack user who has this name, if it is known for certain."""
