"""What the bot asks of the place where a repository lives. See tests/integrations/test_forge.py.

Every repository has a `Forge`, even a folder on this machine, so code that proposes a change needs no special
case. A `HostedForge` also has other people's pull requests, comments, issues and CI. Commits are read and
pushed with git, through `bot.integrations.git`, wherever the repository lives.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from agents.base import Failure, Unavailable
from bot.integrations.git.mirror import Remote
from bot.integrations.tracker import Tracker

OUR_BRANCHES = "countersign/"
"""How the name of each branch that the bot pushes begins."""

State = Literal["open", "merged", "closed"]


@dataclass(frozen=True)
class PullText:
    """The words of one of our pull requests."""

    title: str
    body: str
    """In Markdown."""
    draft: bool = False


@dataclass(frozen=True)
class Pull:
    """One of our pull requests. In a local repository, a pushed branch stands for one and has number 0."""

    number: int
    url: str
    """Where people find it. For a local branch it is a phrase, not an address."""
    state: State
    head: str
    """The commit."""
    body: str
    """Not masked, as it is only for rewriting our part of it."""
    into: str = ""
    """Its base branch, which people can change. A local branch has none."""


@dataclass(frozen=True)
class PullDetails:
    """Anyone's pull request, with what it takes to review it."""

    number: int
    url: str
    state: State
    draft: bool
    title: str
    description: str
    author: str
    branch: str
    head: str
    into: str
    fork: bool
    stranger: bool
    """Whether its author is outside the team. Anyone can open one between branches of a public repository."""
    updated_at: float
    opened_at: float = 0
    ended_at: float | None = None
    """When it was merged or closed."""
    merge_commit: str | None = None
    into_default: bool = True
    """Whether `into` is the repository's default branch."""

    @property
    def by_bot(self) -> bool:
        return self.author.endswith("[bot]")


@dataclass(frozen=True)
class Remark:
    """A review comment or a CI failure on one of our pull requests."""

    id: str
    text: str


@dataclass(frozen=True)
class FailedCheck:
    id: str
    text: str
    name: str


@dataclass(frozen=True)
class Build:
    """What CI says of the head of the default branch, by the names of its checks."""

    branch: str
    commit: str
    message: str
    url: str
    red: dict[str, int]
    """With the id of each result."""
    pending: frozenset[str]
    green: frozenset[str]


class Forge(Protocol):
    def remote(self) -> Remote:
        """Return where git fetches from and pushes to."""

    def is_private(self) -> bool:
        """Ask afresh, as a repository can become public at any time."""

    def find_pull(self, branch: str) -> Pull | None:
        """Return the branch's open pull request, or else its newest. A fork's branch does not count."""

    def propose(self, branch: str, into: str, text: PullText, pull: Pull | None, label: bool = True) -> Pull:
        """Open a pull request for a pushed branch, or bring our part of the open `pull` up to date.

        With `label`, it is marked as needing a person's review. Repeating this opens no second one.
        """

    def proposed_paths(self) -> Collection[str]:
        """Return paths that include every new one that open pull requests would add."""


class Checks(Protocol):
    """A repository's CI results."""

    def build(self) -> Build: ...

    def passed(self, commit: str) -> set[str]:
        """Return the names of the checks that are green on a commit: none, if the commit is gone."""

    def failures(self, commit: str) -> list[FailedCheck]: ...


class HostedForge(Forge, Protocol):
    """A repository on a service such as GitHub."""

    @property
    def name(self) -> str:
        """The repository's owner/name."""

    @property
    def checks(self) -> Checks: ...

    def tracker(self, accounts: Mapping[str, str]) -> Tracker:
        """Return the repository's own issues. `accounts` has each Slack user's login."""

    def pull(self, number: int) -> Pull: ...

    def close_pull(self, number: int) -> None: ...

    def remarks(self, pull: Pull) -> list[Remark]:
        """Return the failures on its head, then what the repository's own people have written."""

    def open_pulls(self) -> list[PullDetails]: ...

    def changed_pulls(self, since: float) -> list[PullDetails]:
        """Return the pull requests, in any state, that have changed since a time on the forge's clock."""

    def full_name(self, login: str) -> str:
        """Return the name in someone's profile, which is empty if there is none."""

    def pull_details(self, number: int) -> PullDetails: ...

    def branch_head(self, branch: str) -> str: ...

    def merge_base(self, branch: str, commit: str) -> str: ...

    def comment(self, number: int, body: str) -> str:
        """Comment on a pull request, and return the comment's URL."""

    def find_comment(self, number: int, beginning: str) -> str | None:
        """Return the URL of the first comment that was posted with this beginning."""

    def comment_text(self, url: str) -> str | None:
        """Return the comment's text, or None if it can't be found."""

    def edit_comment(self, url: str, body: str) -> None: ...

    def require_writable(self) -> None:
        """Raise Failure if the repository is archived, or the token's account may not push to it."""

    def require_permissions(self, commit: str, files_issues: bool) -> None:
        """Raise Failure, naming each, if the token lacks permissions that the bot needs."""

    def limits(self, commit: str) -> list[str]:
        """Return what the bot can work without but would use, each with how to provide it."""


@contextmanager
def already_open(pull: Pull) -> Iterator[None]:
    """Add the pull request's address to any failure, so that nobody takes it for unopened."""
    try:
        yield
    except Unavailable as outage:
        raise Unavailable(f"The pull request is open at {pull.url}. {outage}", outage.retry_after) from None
    except Failure as failure:
        raise Failure(f"The pull request is open at {pull.url}. {failure}") from None
