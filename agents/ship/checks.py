"""Runs a repository's own checks. Exit codes give the verdict; output only tells old failures from new."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Literal

from agents.credentials import masked
from agents.records import digest
from agents.ship import output
from agents.ship.branch import Branch
from agents.text import clipped
from agents.workshop import Bench, Command, Ran

State = Literal["passed", "failed", "failed before", "not tested"]

NAMED = 5


@dataclass(frozen=True)
class Outcome:
    command: Command
    state: State
    says: str
    excerpt: str = ""
    failures: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Verdict:
    outcomes: tuple[Outcome, ...]
    """One for each command that ran."""

    @property
    def state(self) -> State:
        states = {outcome.state for outcome in self.outcomes}
        if "failed" in states:
            return "failed"
        if not any(o.command.kind == "test" and o.state != "not tested" for o in self.outcomes):
            return "not tested"
        return "failed before" if "failed before" in states else "passed"

    @property
    def summary(self) -> str:
        telling = [o for o in self.outcomes if o.state == self.state]
        if not telling:
            return "Not tested: the repository has no test command."
        said = "; ".join(f"{clipped(o.command.line, 80)} {o.says}".removesuffix(" passed") for o in telling)
        return clipped(masked(f"{self.state.capitalize()}: {said}."), 500)

    @property
    def excerpt(self) -> str:
        """Of the new failure if there is one, as that comes last."""
        return next((o.excerpt for o in reversed(self.outcomes) if o.excerpt), "")

    @property
    def failures(self) -> frozenset[str]:
        """Names each failure that the base commit does not have."""
        return frozenset(name for outcome in self.outcomes for name in outcome.failures)


def run_checks(branch: Branch, bench: Bench, kinds: Collection[str] = ("build", "test", "lint")) -> Verdict:
    """Checks whatever is on the bench, and stops at the first new failure."""
    base, outcomes = branch.plan.base, []
    with ExitStack() as stack:
        base_bench = cache(lambda: stack.enter_context(branch.repository.bench(base, base.commit)))
        for command in branch.repository.checks(base):
            if command.kind in kinds:
                outcomes.append(judge(command, bench.run(command.line), lambda line: base_bench().run(line)))
                if outcomes[-1].state == "failed":
                    break
    return Verdict(tuple(outcomes))


def judge(command: Command, ran: Ran, on_base: Callable[[str], Ran]) -> Outcome:
    if command.kind == "test" and output.found_no_tests(ran):
        if output.found_no_tests(on_base(command.line)):
            return Outcome(command, "not tested", "found no tests")
        says = "no longer runs any tests, though it does on the base commit"
        return Outcome(command, "failed", says, output.excerpt(ran.output), frozenset({command.line}))
    if ran.code == 0:
        return Outcome(command, "passed", "passed")
    if ran.stopped:
        says = f"was stopped, as {ran.stopped}"
        return Outcome(command, "failed", says, output.excerpt(ran.output), frozenset({command.line}))
    new = _new_failures(command, ran, on_base(command.line))
    if not new:
        return Outcome(command, "failed before", "fails on the base commit too", output.excerpt(ran.output))
    names = sorted(new & output.failures(ran.output))
    listed = ", ".join(clipped(name, 120) for name in names[:NAMED])
    more = f" and {len(names) - NAMED} more" * (len(names) > NAMED)
    says = f"failed on {listed}{more}" if names else f"ended with exit code {ran.code}"
    return Outcome(command, "failed", says, output.excerpt(ran.output, new), new)


def _new_failures(command: Command, ran: Ran, before: Ran) -> frozenset[str]:
    unnamed = frozenset({f"{command.line} ({digest(output.normalised(ran.output))[:8]})"})
    named, old = output.failures(ran.output), output.failures(before.output) if before.code else frozenset()
    if named - old:
        return named - old
    if before.stopped or before.code != ran.code:
        return unnamed
    same = named or output.normalised(ran.output) == output.normalised(before.output)
    return frozenset() if same else unnamed
