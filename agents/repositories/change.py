"""The change under review, whether `/ship` made it or someone opened a pull request."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from agents.base import Context, NothingToDo
from agents.code.diffs import FileDiff
from agents.interfaces.repository import Checkout
from agents.records.findings import By, Finding, Review
from agents.records.merge import BaseMoved
from agents.records.plan import Plan
from agents.records.pull import Pull
from agents.records.task import Feedback
from agents.repositories.branch import Branch

MAX_INTENT = 12_000

Subject = Plan | Feedback | BaseMoved | Pull


@dataclass(frozen=True)
class ProposedChange:
    commit: str
    diff: Sequence[FileDiff]
    intent: str
    """What the change is meant to do."""
    asked: str = ""
    """The words of its ticket, if it is to be measured against one."""
    earlier: Sequence[Finding] = ()
    """What this checker found last time, and nobody has rejected."""
    replaces: bool = False
    """Whether this review takes the place of the last, as after a push. A round of `/ship` adds to it."""


def proposed_change(subject: Subject, ctx: Context) -> ProposedChange:
    earlier = ctx.step.last_made(Finding)
    if isinstance(subject, Pull):
        diff = ctx.project.repository(subject.repository).diff(subject.base.commit, subject.head)
        intent = f"Pull request: {subject.title}\n\n{subject.description}".strip()
        return ProposedChange(subject.head, diff, intent, earlier=earlier, replaces=True)
    branch = Branch.so_far(ctx)
    if branch.reviewed_as != branch.head:
        raise NothingToDo
    return ProposedChange(branch.head, branch.diff(), _intent(branch, subject), earlier=earlier)


def read_only_checkout(
    subject: Subject, proposal: ProposedChange, ctx: Context
) -> AbstractContextManager[Checkout]:
    """Check out the change read-only, so that nothing is installed and none of the repository's code runs."""
    if isinstance(subject, Pull):
        return ctx.project.repository(subject.repository).checkout(
            subject.base, proposal.commit, read_only=True
        )
    branch = Branch.so_far(ctx)
    return branch.repository.checkout(branch.base, proposal.commit, read_only=True)


def nothing_to_check(by: By, proposal: ProposedChange, why: str) -> list[Review | Finding]:
    return [Review(by=by, commit=proposal.commit, summary=why, blockers=0, nits=0, idle=True)]


def _intent(branch: Branch, subject: Plan | Feedback | BaseMoved) -> str:
    asked = subject.points if isinstance(subject, Feedback) else ()
    parts = [
        f"Task: {branch.task.title}",
        f"Goal of the approved plan: {branch.plan.goal}",
        *(f"Asked for since, on the pull request: {point}" for point in asked),
        f"{subject.base} has just been merged into the branch, which must not undo any of its work."
        if isinstance(subject, BaseMoved)
        else "",
        branch.task.description,
    ]
    return "\n\n".join(filter(None, parts))
