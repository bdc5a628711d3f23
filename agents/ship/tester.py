"""Runs the repository's checks on the branch as it would be pushed. No model has a say."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.records import Card, Record
from agents.records.plan import Plan
from agents.records.task import Feedback
from agents.repositories.branch import Branch
from agents.ship.checks import CheckReport, check_branch
from agents.ship.comparison import State
from agents.text import clipped
from agents.text.credentials import masked


class CheckResult(Record, frozen=True):
    kind = "test result"
    prefix = "TST"
    plural = "Test results"
    on_reject = "repeat"

    commit: str
    state: State
    summary: str
    commands: tuple[tuple[str, State], ...]
    """Each command that ran, with its outcome."""
    excerpt: str = ""
    installed: tuple[str, ...] = ()
    """The branch's own files from which its dependencies were installed."""

    @property
    def blocks(self) -> bool:
        return self.state == "failed"

    def card(self) -> Card:
        width = 700 // max(len(self.commands), 1)
        installed = clipped(", ".join(self.installed))
        return Card(
            "Every check passed." if self.state == "passed" else self.summary,
            labels=(self.commit[:7], self.state),
            points=tuple(f"{clipped(line, width)}: {state}" for line, state in self.commands),
            facts=(("Installed from the branch", installed),) if installed else (),
            code=self.excerpt,
        )


DOUBTS: dict[State, tuple[str, ...]] = {
    "not tested": ("No test ran, so nothing shows that the change works.",),
    "could not run": (
        "Some checks could not run, so a fault in the change would go unseen. To mend that, set the "
        "repository's `setup` or `checks` in countersign.toml.",
    ),
    "failed before": ("Some checks fail, as they do on the base commit. They could hide a new fault.",),
}
IN_PART = ("The tests that ran do not cover all of the change, so they do not show that it works.",)


class Tester(Agent[Plan | Feedback, CheckResult]):
    name = "tester"
    group = "ship"
    title = "Test"
    produces = (CheckResult,)

    def run(self, subject: Plan | Feedback, ctx: Context) -> Sequence[CheckResult]:
        branch = Branch.so_far(ctx)
        verdict = check_branch(branch, final=True, afresh=ctx.step.afresh)
        changed = branch.dependencies
        stale = (
            f"{lock} was not updated with its manifest. Update it before merging, or an install from it "
            "will fail or differ from what was tested."
            for lock in _stale_locks(branch)
        )
        result = CheckResult(
            commit=branch.head,
            state=verdict.state,
            summary=verdict.summary,
            commands=tuple((masked(o.command.line), o.state) for o in verdict.outcomes),
            excerpt=verdict.excerpt,
            installed=() if branch.unapproved else tuple(file.path for file in changed.files),
            warnings=(*_doubts(verdict), *stale),
        )
        return [result]


def _stale_locks(branch: Branch) -> list[str]:
    """Return the locks that stayed as they were, but for those that their installer would leave so too."""
    stale = branch.dependencies.stale_locks
    if not stale or branch.unapproved:
        return list(stale)
    updates = branch.repository.lock_updates(branch.base, branch.head, branch.head)
    return [lock for lock in stale if updates.get(lock) != ""]


def _doubts(verdict: CheckReport) -> tuple[str, ...]:
    if verdict.state == "failed before" and not verdict.may_hide:
        return ()
    some_ran = any(one.command.kind == "test" and one.state != "not tested" for one in verdict.outcomes)
    return IN_PART if verdict.state == "not tested" and some_ran else DOUBTS.get(verdict.state, ())


tester = Tester()
