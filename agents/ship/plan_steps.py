"""Runs a task's commands as the plan wrote them, in order. Exit codes say whether it may go on."""

import re
from collections.abc import Iterable

from agents.base import Remark
from agents.code import runner_output
from agents.code.test_parsing import is_test_file
from agents.interfaces.repository import Checkout, CommandResult
from agents.records import short_hash
from agents.records.plan import PlannedTask, Step
from agents.ship import totals
from agents.ship.checks import SHELL_COULD_NOT_START_IT
from agents.ship.edit_tools import report
from agents.text import clipped
from agents.text.credentials import masked
from agents.tools import Halt, Misuse

# It must start a sentence, so that "don't skip step 2" and "why skip step 2?" waive nothing.
WAIVER = re.compile(
    r"(?im)(?:^|[.;!] )[ \t\"'“`]*(?:please )?skip steps? "
    r"(\d{1,3}(?:(?:, and |, ?| and )\d{1,3})*)\b(?![^.;\n]*\?)"
)


class Steps:
    def __init__(self, task: PlannedTask, number: int, remarks: Iterable[Remark]) -> None:
        self.task, self.name = task, f"Task {number}, “{clipped(task.title, 80)}”,"
        commands = [n for n, step in enumerate(task.steps, 1) if step.expect != "nothing to run"]
        named = {
            int(n) for r in remarks for found in WAIVER.findall(r.text) for n in re.findall(r"\d+", found)
        }
        self.waived = [n for n in commands if n in named]
        self.due = [n for n in commands if n not in named]
        self.done = 0
        self.last_seen = ""
        """A hash of the work as it stood when a step last ran."""

    @property
    def left(self) -> list[int]:
        return self.due[self.done :]

    def run(self, number: int, checkout: Checkout) -> str:
        if [number] != self.left[:1]:
            raise Misuse(f"Step {number} is not the one to run. {self._next()}")
        step = self.task.steps[number - 1]
        if step.expect == "fail":
            # A test that has not been written fails too.
            written = {earlier.path for earlier in self.task.steps[:number] if earlier.path and earlier.code}
            if missing := sorted(written - set(checkout.changed())):
                raise Misuse(
                    f"The plan changes {', '.join(missing)} before step {number} runs. Do that first."
                )
        ran = self._judged(number, checkout, "")
        self.done, self.last_seen = self.done + 1, short_hash(checkout.patch())
        return f"{report(ran)}\n\nStep {number} was expected to {step.expect}, and did. {self._next()}"

    def confirm(self, patch: str, checkout: Checkout) -> None:
        """Run the last step again if the files have changed since.

        A test that went from failing to passing says nothing of what was edited or left out after it.
        """
        expected = [self.task.steps[n - 1].expect for n in self.due]
        if "fail" in expected and expected[-1] == "pass" and short_hash(patch) != self.last_seen:
            self._judged(self.due[-1], checkout, " on the files that were to be committed")

    def _judged(self, number: int, checkout: Checkout, where: str) -> CommandResult:
        step = self.task.steps[number - 1]
        ran = checkout.run(step.command)
        has_tests = any(is_test_file(file.path) and file.change != "delete" for file in self.task.files)
        if cause := _unexpected_result(step, ran, has_tests):
            raise Halt(
                f"{self.name} stopped at step {number}: {clipped(step.command, 200)} {cause}{where}. "
                f"Nothing was committed. If the step is wrong, retry with the note “skip step {number}”."
                f"\n\n{runner_output.excerpt(masked(ran.output))}".strip()
            )
        return ran

    def _next(self) -> str:
        return f"The next to run is step {self.left[0]}." if self.left else "No steps are left to run."


def _unexpected_result(step: Step, ran: CommandResult, has_tests: bool) -> str | None:
    if ran.stopped:
        return f"was stopped, as {ran.stopped}"
    if ran.code in SHELL_COULD_NOT_START_IT:
        return f"could not be run (exit code {ran.code})"
    if totals.found_no_tests(ran) and (has_tests or step.expect == "fail"):
        return f"should {step.expect}, and found no tests or skipped them all"
    if step.expect == "pass":
        return f"should pass, and failed with exit code {ran.code}" if ran.code else None
    return None if ran.code else "should fail, and passed"
