"""The branch that `/ship` has built so far. Any worker can rebuild it from the run's records."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from agents.base import Context, Failure
from agents.code.diffs import Base, Change, Conflict, FileDiff, base_after
from agents.interfaces.recipes import Recipes
from agents.interfaces.repository import Checkout, DependencyChanges, Repository
from agents.records.base_check import BaseCheck
from agents.records.commit import Commit
from agents.records.merge import Merge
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
    moved: frozenset[str] = frozenset()
    """The new paths of planned files that the base has moved."""
    merge: Merge | None = None
    """Its last commit, if that is a merge of the base on which nothing has been built."""

    @classmethod
    def so_far(cls, ctx: Context) -> Self:
        task, plans = ctx.run.subject, ctx.step.so_far(Plan)
        if not (isinstance(task, Task) and plans):
            raise Failure("It needs an approved plan. Start with /ship.")
        plan, repository = plans[-1].record, repository_of(ctx)
        commits = [saved.record for saved in ctx.step.so_far(Commit)]
        standing = _without_abandoned_conflicts(commits, ctx)
        changes = tuple(commit.change for commit in standing)
        allowed = frozenset(one for each in (plan.rehearsal, *commits) if each for one in each.allowed)
        locks = frozenset(path for commit in commits for path in commit.locks)
        moved = frozenset(path for saved in ctx.step.so_far(Merge) for path in saved.record.moved)
        merge = standing[-1] if standing and isinstance(standing[-1], Merge) else None
        head = repository.build(plan.base, changes)
        return cls(task, plan, repository, changes, head, allowed, locks, moved, merge)

    @property
    def base(self) -> Base:
        """The commit that its work is compared with."""
        return base_after(self.plan.base, self.changes)

    @property
    def conflicts(self) -> tuple[Conflict, ...]:
        """What its next commit must resolve."""
        return self.merge.conflicts if self.merge else ()

    @property
    def reviewed_as(self) -> str:
        """The commit whose review holds for it: its head, unless a merge left its own diff as it was."""
        return (self.merge and self.merge.reviewed_as) or self.head

    @property
    def expected_paths(self) -> set[str]:
        return {*self.plan.paths, *self.locks, *self.moved}

    def plus(self, change: Change) -> Self:
        """Return it with this change as its last commit, to be stored as `changes[-1]`.

        A change that resolves conflicts becomes the merge itself, so that no commit holds their markers.
        """
        changes = (*self.changes, change)
        head = self.repository.build(self.plan.base, changes)
        if self.conflicts:
            resolved = {"patch": self.repository.patch(self.base.commit, head), "at": change.at}
            changes = (*self.changes[:-1], self.changes[-1].model_copy(update=resolved))
            head = self.repository.build(self.plan.base, changes)
        return replace(self, changes=changes, head=head, merge=None)

    def allowing(self, paths: Collection[str]) -> Self:
        """Return it with its changes to these files approved, as code has made them from approved ones."""
        files = (file for file in self.diff() if file.path in paths) if paths else ()
        return replace(self, allowed=self.allowed.union(map(installs.fingerprint, files)))

    @cached_property
    def dependencies(self) -> DependencyChanges:
        """How its dependencies differ from the base's. Not at all, while a manifest has conflict markers."""
        marked = [conflict.path for conflict in self.conflicts if not conflict.lock]
        if marked and self.repository.manifests(self.base.commit, marked):
            return DependencyChanges()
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
        own = self.head if self.dependencies.files and not self.unapproved else None
        return self.repository.checkout(self.base, self.head, dependencies_of=own)

    def diff(self) -> list[FileDiff]:
        return self.repository.diff(self.base.commit, self.head)

    def commit_diffs(self) -> Iterator[FileDiff]:
        """Yield what each commit changes. A merge is compared with the base, to leave out others' work."""
        parent = self.plan.base.commit
        for count, change in enumerate(self.changes, 1):
            commit = self.repository.build(self.plan.base, self.changes[:count])
            yield from self.repository.diff(change.merges.commit if change.merges else parent, commit)
            parent = commit


def _without_abandoned_conflicts(commits: list[Commit], ctx: Context) -> list[Commit]:
    """Leave out each merge with conflicts, unless it is the one that this route has yet to resolve."""
    return [
        commit
        for commit in commits
        if not (isinstance(commit, Merge) and commit.conflicts)
        or (commit is commits[-1] and ctx.step.source in commit.built_on)
    ]
