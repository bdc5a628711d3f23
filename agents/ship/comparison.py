"""Compares a check's result on a branch with its result on the base commit, failure by failure."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from agents.code import runner_output
from agents.interfaces.repository import Command, CommandResult
from agents.records import short_hash
from agents.ship import keep_going, totals
from agents.text import clipped
from agents.text.credentials import masked

State = Literal["passed", "failed", "failed before", "could not run", "not tested"]

NAMED = 5
WORST_FIRST: tuple[State, ...] = ("failed", "could not run", "not tested", "failed before", "passed")


@dataclass(frozen=True)
class Outcome:
    command: Command
    state: State
    says: str
    excerpt: str = ""
    failures: frozenset[str] = frozenset()
    """The failures that the base commit does not have."""
    may_hide: bool = False
    """Whether a failure that the base commit has too could be hiding a new one."""
    tests_passed: int | None = None


def judge(
    command: Command, ran: CommandResult, before: CommandResult, to_mend: Collection[str] = ()
) -> Outcome:
    """Return a check's outcome. Only an exit code can pass one, and its output can still deny the pass.

    The tests in `to_mend` are not excused by failing on the base commit, as the plan says that they pass.
    """
    tests, unnamed = command.kind == "test", frozenset({command.line})
    if tests and totals.found_no_tests(ran):
        if totals.found_no_tests(before) or (before.code and not totals.started(before)):
            return Outcome(command, "not tested", "ran no tests")
        says = "no longer runs any tests, though it does on the base commit"
        return Outcome(command, "failed", says, runner_output.excerpt(ran.output), unnamed)
    if ran.stopped:
        return Outcome(
            command, "failed", f"was stopped, as {ran.stopped}", runner_output.excerpt(ran.output), unnamed
        )
    # Where no test can start, a new test that fails for the same reason says nothing of the change.
    hopeless = tests and _loads_no_test(ran) and _loads_no_test(before)
    now, then = keep_going.parts(ran), keep_going.parts(before)
    # If the branch has changed a script, its commands can't be paired with the base commit's.
    paired = len(now) == len(then)
    pairs = zip(now, then, strict=True) if paired else [(ran, before)]
    if not (failing := [(part, old) for part, old in pairs if _fails(command, part)]):
        return Outcome(command, "passed", "passed")
    for part, old in failing:
        if not hopeless and (new := _new_failures(command, part, old if _fails(command, old) else None)):
            names = sorted(new & totals.failures(part))
            ending = f"ended with exit code {part.code}" if part.code else "reported a failure"
            says = f"failed on {listed(names)}" if names else ending
            return Outcome(command, "failed", says, runner_output.excerpt(part.whole, new), new)
    if not hopeless and (names := [name for name in totals.failing_tests(ran) if as_shown(name) in to_mend]):
        says, unmended = f"failed on {listed(names)}, which the plan is to mend", frozenset(names)
        return Outcome(command, "failed", says, runner_output.excerpt(ran.whole, unmended), unmended)
    outcome = _old_failure(command, ran, [part for part, _ in failing])
    return replace(
        outcome, excerpt=runner_output.excerpt(failing[0][0].output), may_hide=outcome.may_hide or not paired
    )


def as_shown(name: str) -> str:
    """Return a test's name as a plan holds it."""
    return clipped(masked(name), 200)


def listed(names: list[str], most: int = NAMED) -> str:
    more = f" and {len(names) - most} more" * (len(names) > most)
    return ", ".join(clipped(name, 120) for name in names[:most]) + more


def _fails(command: Command, ran: CommandResult) -> bool:
    return totals.tests_fail(ran) if command.kind == "test" else bool(ran.code)


def _loads_no_test(ran: CommandResult) -> bool:
    """Return whether a known runner reported errors, and nothing else."""
    return bool(totals.report(ran).runners) and not (totals.found_no_tests(ran) or totals.started(ran))


def _new_failures(command: Command, ran: CommandResult, before: CommandResult | None) -> frozenset[str]:
    """Return the failures that are new. `before` is None if the command passes on the base commit."""
    said, named = runner_output.normalised(ran.whole), totals.failures(ran)
    unnamed = frozenset({f"{command.line} ({short_hash(said)[:8]})"})
    if not before:
        return named or unnamed
    if totals.names_every_failure(before) and (new := named - totals.failures(before)):
        return new
    by_name = totals.names_every_failure(ran) and totals.names_every_failure(before)
    now, then = totals.report(ran), totals.report(before)
    # Mocha's exit code is the number of its failures.
    same_ending = before.code == ran.code or (by_name and "mocha" in now.runners)
    alike = by_name or (
        said == runner_output.normalised(before.whole) and not runner_output.has_gap(ran.whole)
    )
    if same_ending and alike and not before.stopped and now.cut_short <= then.cut_short:
        return frozenset()
    return named - totals.failures(before) or unnamed


def _old_failure(command: Command, ran: CommandResult, failing: list[CommandResult]) -> Outcome:
    tests, told = command.kind == "test", totals.report(ran)
    if any(map(totals.lacks_a_program, failing)):
        return Outcome(command, "could not run", "needs a program that is missing, on the base commit too")
    if tests and not totals.started(ran):
        return Outcome(
            command, "could not run", "fails with no sign that any test ran, as it does on the base commit"
        )
    if tests and (told.unloaded or told.cut_short):
        return Outcome(command, "could not run", "never gets to some of its tests, on the base commit too")
    if not all(
        totals.names_every_failure(part) and keep_going.reached_the_end(command.line, part)
        for part in failing
    ):
        return Outcome(command, "failed before", "fails on the base commit too", may_hide=True)
    names = sorted(name for part in failing for name in totals.failures(part))
    return Outcome(
        command, "failed before", f"has no new failure. The base commit also fails on {listed(names, 3)}"
    )
