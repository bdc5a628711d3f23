"""What set-up and the checks did on the commit that a task starts from."""

from typing import Literal

from agents.code.diffs import Base
from agents.code.runner_output import excerpt
from agents.records import Card, Record
from agents.text import clipped, counted

Verdict = Literal["passed", "failed", "could not run", "no tests"]
Fault = Literal["setup", "checks", "machine"]
"""What keeps the tests from running. No commands can mend what the machine lacks or refuses."""


class BaseCheck(Record, frozen=True):
    kind = "base check"
    prefix = "BASE"
    plural = "Before the change"
    on_reject = "repeat"

    base: Base
    verdict: Verdict
    tests_run: int | None = None
    """By the runners' own reports, if there are any."""
    failing: int = 0
    cause: str = ""
    """Unless it passed: why not, and what to configure."""
    output: str = ""
    fault: Fault | None = None
    """Set if the repository has tests, and they did not run."""
    recipe: str | None = None
    """The id of the approved recipe that was followed."""

    @property
    def seen(self) -> str:
        """What became of the tests, in a sentence."""
        if self.fault:
            return "Set-up failed, so no test ran." if self.fault != "checks" else "The tests could not run."
        if self.verdict == "no tests":
            return "No tests were found."
        ran = "The checks ran" if self.tests_run is None else f"{counted(self.tests_run, 'test')} ran"
        if self.failing:
            return f"{ran}, and {counted(self.failing, 'fails', 'fail')} already."
        return f"{ran}, and passed." if self.verdict == "passed" else f"{ran}. {clipped(self.cause, 300)}"

    def advice(self, lead: str = "Nothing is planned yet, as the tests can't run.") -> str:
        """Return the cause and what to configure, then a blank line and the telling part of the output."""
        cause, _, printed = self.cause.partition("\n")
        return f"{lead}\n{cause}\n\n{excerpt(printed or self.output)}".strip()

    def card(self) -> Card:
        recipe = [f"with {self.recipe}"] if self.recipe else []
        return Card(self.seen, labels=(f"{self.base.branch} at {self.base.commit[:7]}", *recipe))
