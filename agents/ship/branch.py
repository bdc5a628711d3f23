"""The work so far. It lives in records, from which any worker can rebuild the branch."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Self

from agents.base import Context, Failure
from agents.records import Card, Record
from agents.ship.plan import Plan
from agents.ship.task import Task
from agents.text import clipped
from agents.workshop import Bench, Change, FileDiff, Repository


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

    @classmethod
    def so_far(cls, ctx: Context) -> Self:
        task, plans = ctx.origin, ctx.so_far(Plan)
        if not (isinstance(task, Task) and plans):
            raise Failure("It needs an approved plan. Start with /ship.")
        plan, repository = plans[-1].record, ctx.repository(task.repository)
        changes = tuple(commit.record.change for commit in ctx.so_far(Commit))
        return cls(task, plan, repository, changes, repository.build(plan.base, changes))

    def plus(self, change: Change) -> Self:
        changes = (*self.changes, change)
        return replace(self, changes=changes, head=self.repository.build(self.plan.base, changes))

    def bench(self) -> AbstractContextManager[Bench]:
        """A fresh checkout of its head."""
        return self.repository.bench(self.plan.base, self.head)

    def diff(self) -> list[FileDiff]:
        return self.repository.diff(self.plan.base.commit, self.head)
