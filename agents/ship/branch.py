"""The work so far. It lives in records, from which any worker can rebuild the branch."""

from dataclasses import dataclass
from typing import Self

from agents.base import Context, Failure
from agents.records import Card, Record
from agents.ship.plan import Plan
from agents.ship.task import Task
from agents.workshop import Change, FileDiff, Repository


class Commit(Record, frozen=True):
    kind = "commit"
    prefix = "COM"
    plural = "Commits"
    on_reject = "stop"

    change: Change
    files: tuple[str, ...]
    tested: str
    """What ran before it was made, and how that went."""

    def card(self) -> Card:
        return Card(
            self.change.message, facts=(("Files", ", ".join(self.files)[:600]), ("Tests", self.tested))
        )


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

    def diff(self) -> list[FileDiff]:
        return self.repository.diff(self.plan.base.commit, self.head)
