"""The work so far. It lives in records, from which any worker can rebuild the branch."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from agents.base import Context, Failure
from agents.interfaces.repository import Bench, Change, DependencyChanges, FileDiff, Repository
from agents.records import Card, Record
from agents.records.plan import Plan
from agents.records.task import Task
from agents.ship import installs
from agents.text import clipped


class Commit(Record, frozen=True):
    kind = "commit"
    prefix = "COM"
    plural = "Commits"
    on_reject = "stop"

    change: Change
    files: tuple[str, ...]
    tested: str
    """What ran before it was made, and how that went."""
    note: str = ""
    """What the implementer wants a reader to know."""
    left_out: tuple[str, ...] = ()
    """Files that changed along the way, and that the implementer did not name."""
    allowed: tuple[str, ...] = ()
    """The fingerprints of changes to the dependencies that a person approved, and of `locks`."""
    locks: tuple[str, ...] = ()
    """Those of its files that set-up wrote, to match the approved manifests."""

    def card(self) -> Card:
        facts = {
            "Files": ", ".join(self.files),
            "Left out": ", ".join(self.left_out),
            "Tests": self.tested,
            "Implementer's note": self.note,
        }
        shown = tuple((label, clipped(value, 500)) for label, value in facts.items() if value)
        return Card(self.change.message, facts=shown)


class NoCommit(Record, frozen=True):
    """The implementer finished without changing anything. Its warning goes on to the pull request."""

    kind = "no commit"
    prefix = "UNC"
    plural = "Left as it was"
    on_reject = "repeat"

    def card(self) -> Card:
        return Card("No commit was made.")


@dataclass(frozen=True)
class Branch:
    task: Task
    plan: Plan
    repository: Repository
    changes: tuple[Change, ...]
    head: str
    allowed: frozenset[str] = frozenset()
    locks: frozenset[str] = frozenset()
    """As in `Commit`, for all of them."""

    @classmethod
    def so_far(cls, ctx: Context) -> Self:
        task, plans = ctx.origin, ctx.so_far(Plan)
        if not (isinstance(task, Task) and plans):
            raise Failure("It needs an approved plan. Start with /ship.")
        plan, repository = plans[-1].record, ctx.repository(task.repository)
        commits = [saved.record for saved in ctx.so_far(Commit)]
        changes = tuple(commit.change for commit in commits)
        allowed = frozenset(fingerprint for commit in commits for fingerprint in commit.allowed)
        locks = frozenset(path for commit in commits for path in commit.locks)
        return cls(task, plan, repository, changes, repository.build(plan.base, changes), allowed, locks)

    def plus(self, change: Change) -> Self:
        changes = (*self.changes, change)
        return replace(self, changes=changes, head=self.repository.build(self.plan.base, changes))

    @cached_property
    def dependencies(self) -> DependencyChanges:
        return self.repository.dependency_changes(self.plan.base, self.head)

    @property
    def unapproved(self) -> list[FileDiff]:
        """The changes to its dependencies that nobody has agreed to install."""
        changes = self.dependencies
        return installs.unapproved(changes.files, self.plan, self.allowed) if changes.downloads else []

    def bench(self) -> AbstractContextManager[Bench]:
        """A fresh checkout of its head. It has the base commit's dependencies while any are `unapproved`."""
        own = None if self.unapproved else self.head
        return self.repository.bench(self.plan.base, self.head, dependencies_of=own)

    def diff(self) -> list[FileDiff]:
        return self.repository.diff(self.plan.base.commit, self.head)
