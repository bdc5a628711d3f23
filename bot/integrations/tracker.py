"""What the bot asks of an issue tracker. Every implementation must pass tests/integrations/test_tracker.py.

An issue is named by its key, such as TASK-12 or acme/api#7. The key begins with the issue's home: the
project, team or repository that holds it. Methods raise the errors of `bot.integrations.errors`.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.interfaces import tracker as for_agents
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import Issue
from agents.records.ticket import Ticket
from agents.records.transcript import Evidence

RECENT = dt.timedelta(days=90)
"""How long a closed issue stays in the backlog."""


@dataclass(frozen=True)
class FullIssue:
    """An issue with its discussion and relatives, as `/ship` reads it."""

    key: str
    url: str
    title: str
    description: str
    comments: tuple[str, ...]
    """Oldest first, as "Author: text"."""
    linked: tuple[str, ...]
    """A line for each linked issue, parent and subtask."""


@dataclass(frozen=True)
class Changes:
    """One page of the issues that have changed."""

    issues: Sequence[Issue]
    cursor: str
    """Where the next request begins. It is stored, and may be used days later."""
    more: bool
    """Whether another page is waiting."""


@dataclass(frozen=True)
class Comment:
    """What the bot tells the people of an existing issue. All of it stays text."""

    heading: str
    """Such as "REQ-007, approved in Billing sync on 12 Jan 2027"."""
    statement: str
    evidence: Sequence[Evidence] = ()
    thread: str | None = None


class Tracker(for_agents.Tracker, Protocol):
    """The issues of one home. Agents see only the inherited part, which cannot write."""

    def require_reachable(self) -> None:
        """Raise unless the service answers for this home."""

    def create(self, ticket: Ticket, marker: str) -> str:
        """File an issue that `find` can recognise by the marker, and return its URL."""

    def find(self, marker: str) -> str | None:
        """Return the URL of the issue created with this marker. A search may lag, so None proves nothing."""

    def update(self, key: str, ticket: Ticket) -> str:
        """Rewrite the issue's title and our part of its description, and return its URL."""

    def changes(self, cursor: str | None) -> Changes:
        """Return a page of the issues that have changed since the cursor. It takes one request.

        With no cursor, the pages hold every open issue and those that were closed within `RECENT`. An issue
        may come twice, but no change is missed, even one that is made between two pages.
        """

    def comment(self, key: str, comment: Comment, marker: str) -> str:
        """Post a comment that `find_comment` can recognise by the marker, and return its URL."""

    def find_comment(self, key: str, marker: str) -> str | None: ...

    def link(self, key: str, url: str, title: str) -> None:
        """List a web page among the issue's links, if the tracker has those. Repeating this does no harm."""

    def progress(self, places: Sequence[Placed]) -> Iterable[Placed]:
        """Return the present status of these issues. Those already known to be dropped may be left out."""

    def issue(self, key: str) -> Issue | None:
        """Return the issue without its comments, which anyone may have written, or None if it is not here."""

    def full_issue(self, key: str) -> FullIssue:
        """Return the issue with its comments. Raise Failure if there is none, or if it has left this home."""


class StandaloneTracker(Tracker, Protocol):
    """A tracker that is a service of its own, such as Jira, and not part of a forge."""

    def key_in(self, text: str) -> str | None:
        """Return the key, if the text is a key or a link to an issue on this site."""

    def link_pull(self, key: str, url: str, title: str) -> None:
        """Link the issue to its pull request, and move it on as configured. Repeating this does no harm."""

    def check(self) -> str:
        """Raise Failure unless the token can file issues here. Return a line for `countersign doctor`."""

    def limits(self) -> list[str]:
        """Return what the bot can work without but would use, each with how to provide it."""


def home_of(key: str) -> str:
    """Return TASK for TASK-12, and acme/api for acme/api#7."""
    return key.rpartition("#")[0] or key.rpartition("-")[0].upper()
