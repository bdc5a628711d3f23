"""Merges the latest commit of the base into the branch. No model has a say."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from agents.base import Agent, Context
from agents.code.diffs import Change, FileDiff
from agents.records.findings import Review
from agents.records.merge import BaseMoved, Merge
from agents.repositories.branch import Branch


class Merger(Agent[BaseMoved, Merge]):
    name = "merger"
    group = "ship"
    title = "Merge"
    produces = (Merge,)

    def run(self, subject: BaseMoved, ctx: Context) -> Sequence[Merge]:
        before = Branch.so_far(ctx)
        result = before.repository.merge(before.base, before.head, before.task.branch)
        message = f"Merge {result.base.branch} into {before.task.branch}"
        change = Change(message=message, patch=result.patch, at=int(time.time()), merges=result.base)
        approved = _approved_dependencies(before) - {conflict.path for conflict in result.conflicts}
        after = before.plus(change).allowing(approved)
        if not (result.conflicts or after.unapproved):
            after = _with_current_locks(before, after)
        old, new = _edits(before.diff()), _edits(after.diff())
        reviewed = not result.conflicts and old == new and _was_reviewed(before.reviewed_as, ctx)
        merge = Merge(
            change=after.changes[-1],
            files=tuple(new),
            conflicts=result.conflicts,
            reviewed_as=before.reviewed_as if reviewed else "",
            moved=tuple(sorted(new.keys() - old)) if old.keys() - new <= before.expected_paths else (),
            allowed=tuple(sorted(after.allowed - before.allowed)),
        )
        return [merge]


def _edits(diff: Iterable[FileDiff]) -> dict[str, list[str]]:
    """Return what is done to each file, without line numbers and surroundings, which others change."""

    def lines(file: FileDiff) -> list[str]:
        place = (" ", "@@") if file.special else (" ", "@@", "index ")
        return [line for line in file.unified.split("\n") if not line.startswith(place)]

    return {file.path: lines(file) for file in diff}


def _was_reviewed(commit: str, ctx: Context) -> bool:
    reviewers = {saved.record.by for saved in ctx.step.so_far(Review) if saved.record.commit == commit}
    return reviewers >= {"reviewer", "tests"}


def _approved_dependencies(branch: Branch) -> set[str]:
    return {file.path for file in branch.dependencies.files if file not in branch.unapproved}


def _with_current_locks(before: Branch, merged: Branch) -> Branch:
    """Return the merge with its locks regenerated, as two changes to a lock can merge and yet disagree."""
    repository = merged.repository
    updates = repository.lock_updates(merged.base, merged.head, merged.head)
    if not any(updates.values()):
        return merged
    updated = merged.plus(Change(message="Update the locks", patch="".join(updates.values()), at=0))
    change = merged.changes[-1].model_copy(
        update={"patch": repository.patch(merged.base.commit, updated.head)}
    )
    return replace(before, allowed=merged.allowed).plus(change).allowing(updates)


merger = Merger()
