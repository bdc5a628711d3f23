"""Runs a repository's own checks on a branch, and says how they compare with the base commit's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from agents.interfaces.repository import Command
from agents.records.plan import Rehearsal
from agents.repositories.branch import Branch
from agents.ship import new_tests, totals, vanished_tests
from agents.ship.check_runner import CheckRunner
from agents.ship.comparison import WORST_FIRST, Outcome, State, judge
from agents.text import clipped, counted
from agents.text.credentials import masked


@dataclass(frozen=True)
class CheckReport:
    outcomes: tuple[Outcome, ...]
    """The outcome of each command that ran."""
    gaps: tuple[str, ...] = ()
    """What the commands did not test, though they ran. A clause each."""

    @property
    def state(self) -> State:
        states = {outcome.state for outcome in self.outcomes}
        if self.gaps or not any(outcome.command.kind == "test" for outcome in self.outcomes):
            states.add("not tested")
        return next((state for state in WORST_FIRST if state in states), "passed")

    @property
    def summary(self) -> str:
        decisive = [o for o in self.outcomes if o.state == self.state]
        said = [f"{clipped(o.command.line, 80)} {o.says}".removesuffix(" passed") for o in decisive]
        clauses = "; ".join([*said, *self.gaps]) or "the repository has no test command"
        return clipped(masked(f"{self.state.capitalize()}: {clauses}."), 500)

    @property
    def brief(self) -> str:
        """The summary, or where nothing is in doubt, only how many tests passed and what failed already."""
        if self.state not in ("passed", "failed before") or self.may_hide:
            return self.summary
        passed = sum(outcome.tests_passed or 0 for outcome in self.outcomes)
        old = [clipped(one.command.line, 60) for one in self.outcomes if one.state == "failed before"]
        tests = f"{counted(passed, 'test')} passed." if passed else "The tests passed."
        return masked(
            f"{tests} Only what fails on the base commit fails in: {'; '.join(old)}" if old else tests
        )

    @property
    def excerpt(self) -> str:
        """The output of a command that decided the state, if one did."""
        ranked = sorted(self.outcomes, key=lambda outcome: outcome.state != self.state)
        return next((outcome.excerpt for outcome in ranked if outcome.excerpt), "")

    @property
    def failures(self) -> frozenset[str]:
        """The name of each failure that the base commit does not have."""
        return frozenset(name for outcome in self.outcomes for name in outcome.failures)

    @property
    def may_hide(self) -> bool:
        """Whether some old failure could not be compared test by test."""
        return any(outcome.may_hide for outcome in self.outcomes)


def check_branch(branch: Branch, *, final: bool, afresh: bool = False) -> CheckReport:
    """Check its head, up to the first new failure. Only a `final` check lints, and looks for lost tests.

    What is remembered of the same files is not run again, unless it is asked for `afresh`.
    """
    if branch.unapproved:
        paths = clipped(", ".join(file.path for file in branch.unapproved))
        return CheckReport((), (f"nobody has approved installing the changes to {paths}",))
    to_mend = (branch.plan.rehearsal or Rehearsal()).fixed
    with (
        CheckRunner.of_base(branch.repository, branch.base, afresh=afresh) as base,
        CheckRunner.of_branch(branch, afresh=afresh) as head,
    ):
        outcomes: list[Outcome] = []
        for command in head.commands:
            if final or command.kind != "lint":
                outcomes.append(_compared(command, head, base, to_mend))
                if outcomes[-1].state == "failed":
                    return CheckReport(tuple(outcomes))
        gaps = list(_untested(branch, outcomes, head, base, final))
    if unread := branch.dependencies.unread:
        gaps.append(
            f"set-up does not read {clipped(', '.join(unread))}, so the tests ran without that change"
        )
    return CheckReport(tuple(outcomes), tuple(gaps))


def _compared(command: Command, head: CheckRunner, base: CheckRunner, to_mend: Collection[str]) -> Outcome:
    """Run a check in the form that gets past the base commit's failures, and judge it."""
    thorough = base.thorough(command)
    outcome = judge(thorough, ran := head.run(thorough), base.run(thorough), to_mend)
    if outcome.state == "failed":
        head.forget(thorough.line)  # It may be flaky.
    else:
        head.remember(thorough.line)
    passed = totals.tests_passed(ran) if command.kind == "test" else None
    return replace(outcome, command=command, tests_passed=passed)


def _untested(
    branch: Branch, outcomes: list[Outcome], head: CheckRunner, base: CheckRunner, final: bool
) -> Iterator[str]:
    """Yield a clause for the new tests that did not run, or else for the old ones that no longer do."""
    tests = [one for one in outcomes if one.command.kind == "test" and one.state != "not tested"]
    if not tests or any(one.state == "could not run" for one in tests):
        return
    forms = {one.command.line: base.thorough(one.command) for one in tests}
    now = {line: head.run(form) for line, form in forms.items()}
    before = {line: base.run(form) for line, form in forms.items()}
    diff = branch.diff()
    if unrun := new_tests.never_ran(diff, now, before, head.run_some_tests):
        yield from unrun
    elif final:
        for line in forms:
            reports = totals.report(now[line]), totals.report(before[line])
            for clause in vanished_tests.lost(*reports, diff, bool(branch.plan.drops_tests)):
                yield f"{clipped(line, 80)} {clause}"
