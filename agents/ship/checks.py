"""Runs a repository's own checks. Only an exit code can pass one, and its output can still deny the pass."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from agents.code import runner_output
from agents.interfaces.repository import Checkout, Command, CommandResult
from agents.records import short_hash
from agents.repositories.branch import Branch
from agents.ship import new_tests, totals
from agents.text import clipped, counted
from agents.text.credentials import masked

State = Literal["passed", "failed", "failed before", "could not run", "not tested"]
Runner = Callable[[str], CommandResult]

KINDS = ("build", "test", "lint")
NAMED = 5
SHELL_COULD_NOT_START_IT = (126, 127)

_WORST_FIRST: tuple[State, ...] = ("failed", "could not run", "not tested", "failed before")
_NO_PROGRAM = re.compile(
    r"^\S+: (?:line )?(?:\d+: )?\S+: (?:command )?not found$|^\S+: No module named", re.M
)


@dataclass(frozen=True)
class Outcome:
    command: Command
    state: State
    says: str
    excerpt: str = ""
    failures: frozenset[str] = frozenset()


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
        return next((state for state in _WORST_FIRST if state in states), "passed")

    @property
    def summary(self) -> str:
        decisive = [o for o in self.outcomes if o.state == self.state]
        said = [f"{clipped(o.command.line, 80)} {o.says}".removesuffix(" passed") for o in decisive]
        clauses = "; ".join([*said, *self.gaps]) or "the repository has no test command"
        return clipped(masked(f"{self.state.capitalize()}: {clauses}."), 500)

    @property
    def excerpt(self) -> str:
        """The output of a command that decided the state, if one did."""
        ranked = sorted(self.outcomes, key=lambda outcome: outcome.state != self.state)
        return next((outcome.excerpt for outcome in ranked if outcome.excerpt), "")

    @property
    def failures(self) -> frozenset[str]:
        """The name of each failure that the base commit does not have."""
        return frozenset(name for outcome in self.outcomes for name in outcome.failures)


def check_branch(branch: Branch, *, final: bool) -> CheckReport:
    """Check a fresh checkout of its head. Only a `final` check lints, and compares what is skipped."""
    if branch.unapproved:
        paths = clipped(", ".join(file.path for file in branch.unapproved))
        return CheckReport((), (f"nobody has approved installing the changes to {paths}",))
    with branch.checkout() as checkout, _on_base(branch) as on_base:
        run = cache(checkout.run)
        outcomes = _outcomes(branch, run, on_base, KINDS if final else ("build", "test"))
        if any(outcome.state == "failed" for outcome in outcomes):
            return CheckReport(outcomes)
        tests = [o for o in outcomes if o.command.kind == "test"]
        runs = {o.command.line: run(o.command.line) for o in tests if o.state != "not tested"}
        gaps = []
        if runs and not any(outcome.state == "could not run" for outcome in tests):
            gaps += new_tests.never_ran(branch.diff(), runs, checkout, on_base)
        if final and not (gaps or branch.plan.drops_tests):
            gaps += [gap for line, ran in runs.items() for gap in _newly_skipped(line, ran, on_base)]
    if unread := branch.dependencies.unread:
        gaps.append(
            f"set-up does not read {clipped(', '.join(unread))}, so the tests ran without that change"
        )
    return CheckReport(outcomes, tuple(gaps))


def check_tests(branch: Branch, checkout: Checkout) -> CheckReport:
    """Run only the test commands, on whatever is in the checkout."""
    with _on_base(branch) as on_base:
        return CheckReport(_outcomes(branch, checkout.run, on_base, ("test",)))


@contextmanager
def _on_base(branch: Branch) -> Iterator[Runner]:
    """Run each command once at most on the base commit, which has its own dependencies."""
    base = branch.base
    with ExitStack() as stack:
        checkout = cache(lambda: stack.enter_context(branch.repository.checkout(base, base.commit)))
        yield cache(lambda line: checkout().run(line))


def _outcomes(branch: Branch, run: Runner, on_base: Runner, kinds: Collection[str]) -> tuple[Outcome, ...]:
    """Run the checks of these kinds, up to the first new failure."""
    outcomes = []
    for command in branch.repository.checks(branch.base):
        if command.kind in kinds:
            outcomes.append(_past_old_failures(command, run, on_base))
            if outcomes[-1].state == "failed":
                break
    return tuple(outcomes)


def _past_old_failures(command: Command, run: Runner, on_base: Runner) -> Outcome:
    """Run a check, and look for new failures behind old ones.

    An old failure may have ended the command early, so it is run again in a way that goes on.
    """
    ran = run(command.line)
    outcome, line = judge(command, ran, on_base), runner_output.unchained(command.line)
    if totals.cut_short(ran.output) and "pytest" in totals.runners(ran.output):
        line = f"export PYTEST_ADDOPTS='{runner_output.PYTEST_KEEP_GOING}'\n{line}"
    if outcome.state not in ("failed before", "could not run") or line == command.line:
        return outcome
    further = judge(replace(command, line=line), _strict(run(line)), lambda line: _strict(on_base(line)))
    return replace(further, command=command) if further.state == "failed" else outcome


def _strict(ran: CommandResult) -> CommandResult:
    """Count a result as failed if its output names a failure.

    A line whose commands are unchained has the exit code of the last alone.
    """
    return replace(ran, code=1) if runner_output.failures(ran.output) else ran


def _newly_skipped(line: str, ran: CommandResult, on_base: Runner) -> Iterator[str]:
    """Yield a clause if more tests are skipped than on the base commit.

    A change can make tests skip themselves, as by breaking an import that they guard.
    """
    now = totals.totals(ran.output)
    before = totals.totals(on_base(line).output) if now and now.skipped else None
    if now and before and (more := now.skipped - before.skipped) > 0:
        yield f"{clipped(line, 80)} skips {counted(more, 'test')} more than on the base commit"


def judge(command: Command, ran: CommandResult, on_base: Runner) -> Outcome:
    tests = command.kind == "test"
    if tests and totals.found_no_tests(ran):
        before = on_base(command.line)
        if totals.found_no_tests(before) or (before.code and not totals.started(before.output)):
            return Outcome(command, "not tested", "ran no tests")
        says = "no longer runs any tests, though it does on the base commit"
        return Outcome(command, "failed", says, runner_output.excerpt(ran.output), frozenset({command.line}))
    if ran.code == 0 and not (tests and _hides_a_failure(ran)):
        return Outcome(command, "passed", "passed")
    if ran.stopped:
        says = f"was stopped, as {ran.stopped}"
        return Outcome(command, "failed", says, runner_output.excerpt(ran.output), frozenset({command.line}))
    before = on_base(command.line)
    # Where no test can start, a new test that fails for the same reason says nothing of the change.
    hopeless = tests and _loads_no_test(ran) and _loads_no_test(before)
    if hopeless or not (new := _new_failures(command, ran, before)):
        return Outcome(command, *_old_failure(command, ran), runner_output.excerpt(ran.output))
    names = sorted(new & runner_output.failures(ran.output))
    listed = ", ".join(clipped(name, 120) for name in names[:NAMED])
    more = f" and {len(names) - NAMED} more" * (len(names) > NAMED)
    ending = f"ended with exit code {ran.code}" if ran.code else "reported a failure"
    says = f"failed on {listed}{more}" if names else ending
    return Outcome(command, "failed", says, runner_output.excerpt(ran.output, new), new)


def _hides_a_failure(ran: CommandResult) -> bool:
    """Return whether the output shows a failure that the exit code does not.

    `pytest | tee log` exits with 0, whatever becomes of pytest.
    """
    if counted := totals.totals(ran.output):
        return not counted.passed or totals.ends_in_failure(ran.output)
    return not totals.started(ran.output) and bool(_NO_PROGRAM.search(ran.output))


def _loads_no_test(ran: CommandResult) -> bool:
    """Return whether a known runner reported errors, and nothing else."""
    known = totals.runners(ran.output) and not totals.found_no_tests(ran)
    return bool(known) and not totals.started(ran.output)


def _old_failure(command: Command, ran: CommandResult) -> tuple[State, str]:
    if ran.code in SHELL_COULD_NOT_START_IT or (_NO_PROGRAM.search(ran.output) and command.kind != "test"):
        return "could not run", "needs a program that is missing, on the base commit too"
    if command.kind == "test" and not totals.started(ran.output):
        return "could not run", "fails with no sign that any test ran, as it does on the base commit"
    if command.kind == "test" and totals.incomplete(ran.output):
        return "could not run", "never gets to some of its tests, on the base commit too"
    return "failed before", "fails on the base commit too"


def _new_failures(command: Command, ran: CommandResult, before: CommandResult) -> frozenset[str]:
    unnamed = frozenset({f"{command.line} ({short_hash(runner_output.normalised(ran.output))[:8]})"})
    named = runner_output.failures(ran.output)
    old = runner_output.failures(before.output) if before.code or _hides_a_failure(before) else frozenset()
    if named - old:
        return named - old
    # Mocha's exit code is the number of its failures.
    counts = (before.code, ran.code) == (len(old), len(named))
    if before.stopped or (before.code != ran.code and not (named and counts)):
        return unnamed
    same = named or runner_output.normalised(ran.output) == runner_output.normalised(before.output)
    return frozenset() if same else unnamed
