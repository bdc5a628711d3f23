"""Runs the repository's checks on the branch as it would be pushed. No model has a say."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.credentials import masked
from agents.records import Card, Record
from agents.ship.branch import Branch
from agents.ship.checks import State, run_checks
from agents.ship.plan import Plan
from agents.ship.task import Feedback
from agents.text import clipped


class CheckResult(Record, frozen=True):
    kind = "test result"
    prefix = "TST"
    plural = "Test results"
    on_reject = "repeat"

    commit: str
    state: State
    summary: str
    commands: tuple[tuple[str, State], ...]
    """Each that ran, with its outcome."""
    excerpt: str = ""

    @property
    def blocks(self) -> bool:
        return self.state == "failed"

    def card(self) -> Card:
        width = 700 // max(len(self.commands), 1)
        return Card(
            "Every check passed." if self.state == "passed" else self.summary,
            labels=(self.commit[:7], self.state),
            points=tuple(f"{clipped(line, width)}: {state}" for line, state in self.commands),
            code=self.excerpt,
        )


DOUBTS: dict[State, tuple[str, ...]] = {
    "not tested": ("No test ran, so nothing shows that the change works.",),
    "failed before": ("Some checks fail, as they do on the base commit. They could hide a new fault.",),
}


class Tester(Agent[Plan | Feedback, CheckResult]):
    name = "tester"
    group = "ship"
    title = "Test"
    produces = (CheckResult,)

    def run(self, subject: Plan | Feedback, ctx: Context) -> Sequence[CheckResult]:
        branch = Branch.so_far(ctx)
        with branch.repository.bench(branch.plan.base, branch.head) as bench:
            verdict = run_checks(branch, bench)
        result = CheckResult(
            commit=branch.head,
            state=verdict.state,
            summary=verdict.summary,
            commands=tuple((masked(o.command.line), o.state) for o in verdict.outcomes),
            excerpt=verdict.excerpt,
            warnings=DOUBTS.get(verdict.state, ()),
        )
        return [result]


tester = Tester()
