"""The branch that `/ship` has built so far. Any worker can rebuild it from the run's records."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from agents.base import Context, Failure
from agents.code.diffs import Base, Change, FileDiff
from agents.interfaces.recipes import Recipes
from agents.interfaces.repository import Checkout, DependencyChanges, Repository
from agents.records.base_check import BaseCheck
from agents.records.commit import Commit
from agents.records.plan import Plan
from agents.records.recipe import Untested
from agents.records.task import Task
from agents.repositories import installs


def task_of(ctx: Context) -> Task:
    if not isinstance(task := ctx.run.subject, Task):
        raise Failure("It needs a task. Start with /ship.")
    return task


def repository_of(ctx: Context) -> Repository:
    """Return the task's repository, with nothing installed if a person has chosen to go on like that."""
    if any(saved.record.without_setup for saved in ctx.step.so_far(Untested)):
        return ctx.use(Recipes).without_setup()
    return ctx.project.repository(task_of(ctx).repository)


def base_to_plan_from(ctx: Context) -> Base:
    """Return the commit that was checked, or the latest if none was, as in a manual run."""
    checks = ctx.step.so_far(BaseCheck)
    return checks[-1].record.base if checks else latest_base(ctx)


def latest_base(ctx: Context) -> Base:
    task = task_of(ctx)
    return ctx.project.repository(task.repository).latest(task.base)


@dataclass(frozen=True)
class Branch:
    task: Task
    plan: Plan
    repository: Repository
    changes: tuple[Change, ...]
    head: str
    allowed: frozenset[str] = frozenset()
    locks: frozenset[str] = frozenset()
    """The lock files that set-up wrote, in all its commits."""

    @classmethod
    def so_far(cls, ctx: Context) -> Self:
        task, plans = ctx.run.subject, ctx.step.so_far(Plan)
        if not (isinstance(task, Task) and plans):
            raise Failure("It needs an approved plan. Start with /ship.")
        plan, repository = plans[-1].record, repository_of(ctx)
        commits = [saved.record for saved in ctx.step.so_far(Commit)]
        changes = tuple(commit.change for commit in commits)
        allowed = frozenset(one for each in (plan.rehearsal, *commits) if each for one in each.allowed)
        locks = frozenset(path for commit in commits for path in commit.locks)
        return cls(task, plan, repository, changes, repository.build(plan.base, changes), allowed, locks)

    @property
    def base(self) -> Base:
        """The commit that its work is compared with."""
        return self.plan.base

    def plus(self, change: Change) -> Self:
        changes = (*self.changes, change)
        return replace(self, changes=changes, head=self.repository.build(self.base, changes))

    @cached_property
    def dependencies(self) -> DependencyChanges:
        return self.repository.dependency_changes(self.base, self.head)

    @property
    def unapproved(self) -> list[FileDiff]:
        """The changes to its dependencies that nobody has agreed to install."""
        changes = self.dependencies
        return installs.unapproved(changes.files, self.allowed) if changes.downloads else []

    def checkout(self) -> AbstractContextManager[Checkout]:
        """Return a fresh checkout of its head.

        It has the base commit's dependencies while any are `unapproved`.
        """
        own = None if self.unapproved else self.head
        return self.repository.checkout(self.base, self.head, dependencies_of=own)

    def diff(self) -> list[FileDiff]:
        return self.repository.diff(self.base.commit, self.head)
