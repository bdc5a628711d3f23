"""How agents reach a repository. They can read it, and change or run only a throw-away copy in a sandbox.

Every method raises Failure, with a cause that is safe to show, if the repository or the sandbox lets it down.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agents.code.diffs import Base, Change, Conflict, FileDiff


@dataclass(frozen=True)
class DependencyChanges:
    """How a branch's dependencies differ from the base commit's."""

    files: tuple[FileDiff, ...] = ()
    """The changed files that set-up reads: manifests, locks, and what they refer to."""
    downloads: bool = False
    """Whether set-up with them reaches a package index. If not, there is nothing to approve."""
    unread: tuple[str, ...] = ()
    """The changed manifests and locks that set-up does not read, so that no test can try them."""
    stale_locks: tuple[str, ...] = ()
    """The locks that stayed as they were, though their manifest asks for other packages."""


@dataclass(frozen=True)
class Command:
    """One of a repository's checks, for a shell at its root."""

    kind: Literal["build", "test", "lint"]
    line: str
    guessed: bool = False
    """Whether it is a linter that the repository has settings for, but is not seen to run."""


@dataclass(frozen=True)
class CommandResult:
    code: int
    output: str
    """Both output streams. If they are long, only the start and the end."""
    stopped: str | None = None
    """Why it was killed, such as "it ran for over 600 s". The code is then not 0."""
    uncut: str | None = field(default=None, repr=False)
    """All of a long output, for code to read. None if nothing was left out, or it is too long even so."""
    report_files: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The path and text of each report that a test runner wrote, if they were looked for."""

    @property
    def whole(self) -> str:
        return self.uncut or self.output


@dataclass(frozen=True)
class MergeResult:
    base: Base
    patch: str
    """What makes the merged files from those of the base."""
    conflicts: tuple[Conflict, ...] = ()


class BadPath(Exception):
    """A file can't be read or written as asked. The message is for the model that asked."""


class NoSuchFile(BadPath):
    """Nothing is at a path that was to be read."""


class Checkout(Protocol):
    """A checkout with the repository's dependencies, no network and no secrets. Paths are relative to it."""

    def run(self, line: str) -> CommandResult: ...

    def read(self, path: str) -> str:
        """Return a file's text, or raise BadPath unless it is UTF-8 text of a sensible size.

        Line endings are kept.
        """

    def write(self, path: str, text: str) -> None:
        """Write a file, making its folders and keeping its mode."""

    def delete(self, path: str) -> None: ...

    def changed(self) -> list[str]:
        """Return the files that differ from the commit, leaving out those that git ignores."""

    def patch(self, paths: Sequence[str] | None = None) -> str:
        """Return the changes to these files, or to all. Empty if there are none."""

    def apply(self, patch: str) -> None: ...


class Results(Protocol):
    """The remembered results of commands, for one git tree with one set-up."""

    def locked(self) -> AbstractContextManager[None]:
        """Keep other threads and workers waiting, so that they don't run the same command too."""

    def get(self, line: str) -> CommandResult | None: ...

    def put(self, line: str, result: CommandResult) -> None: ...

    def drop(self, line: str) -> None: ...


class Repository(Protocol):
    def latest(self, branch: str | None = None) -> Base:
        """Fetch and return the head of a branch, which is the default one unless it is named."""

    def files(self, commit: str) -> list[str]: ...

    def read(self, commit: str, path: str) -> str | None:
        """Return a file's text, or None unless it is a regular text file."""

    def read_all(self, commit: str, paths: Sequence[str]) -> dict[str, str | None]:
        """Return what `read` would for each path, in that order, without starting git once a file."""

    def occurrences(self, commit: str, words: Collection[str]) -> dict[str, Counter[str]]:
        """Return how often each text file has each of these lower-case words, in any case and even in a word.

        A file that has none is left out.
        """

    def link(self, commit: str, path: str, line: int | None = None) -> str | None:
        """Return the address at which people can read a file, or None if the repository is only a folder."""

    def build(self, base: Base, changes: Sequence[Change]) -> str:
        """Return the commit that the changes lead to.

        Refuses a patch that is huge or adds a nested repository.
        """

    def diff(self, before: str, after: str) -> list[FileDiff]: ...

    def patch(self, before: str, after: str) -> str:
        """Return the difference between two commits, as the patch of a `Change`."""

    def merge(self, base: Base, head: str, pushed_to: str) -> MergeResult:
        """Fetch the base's branch, and merge it with `head`.

        Refuses if someone else has pushed to the branch `pushed_to`, or the base's history was rewritten.
        """

    def setup(self, base: Base) -> list[str]:
        """Return the commands that install the base commit's dependencies."""

    def results(self, base: Base, commit: str, *, dependencies_of: str | None = None) -> Results:
        """Return what is remembered of commands in the `checkout` with these arguments."""

    def checks(self, base: Base) -> list[Command]:
        """Return the check commands in order: from the configuration, or else by the base commit's
        conventions.

        May be empty.
        """

    def manifests(self, commit: str, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that would bear on this commit's dependencies.

        They need not exist yet.
        """

    def dependency_changes(self, base: Base, commit: str) -> DependencyChanges: ...

    def lock_updates(self, base: Base, commit: str, parent: str) -> dict[str, str]:
        """Return for each lock that set-up updates for this commit, the patch that does so to `parent`.

        Approve the commit's `dependency_changes` first.
        """

    def checkout(
        self, base: Base, commit: str, *, read_only: bool = False, dependencies_of: str | None = None
    ) -> AbstractContextManager[Checkout]:
        """Check out a commit, with the dependencies of the base.

        A read-only one installs none. With `dependencies_of`, set-up also gets that commit's
        `dependency_changes`. Approve those first.
        """
