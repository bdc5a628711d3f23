"""Carries out a task's steps as the plan wrote them: each edit, and each command with its expected result."""

import re
from collections.abc import Collection, Iterable

from agents.base import Remark
from agents.code.test_parsing import is_test_file
from agents.interfaces.repository import Checkout, CommandResult
from agents.records.plan import PlannedTask, Step
from agents.repositories.read_tools import bad_path_as_misuse
from agents.ship import totals
from agents.ship.edit_tools import edit
from agents.ship.working_copy import WorkingCopy
from agents.text import clipped
from agents.tools import Misuse

# It must start a sentence, so that "don't skip step 2" and "why skip step 2?" waive nothing.
WAIVER = re.compile(
    r"(?im)(?:^|[.;!] )[ \t\"'“`]*(?:please )?skip steps? "
    r"(\d{1,3}(?:(?:, and |, ?| and )\d{1,3})*)\b(?![^.;\n]*\?)"
)


class EditNotMade(Exception):
    """Code could not make a step's edit. Going on leaves that edit to whoever was told."""


class UnexpectedResult(Exception):
    """A step's command did not end as the plan expects. Going on runs it again."""

    def __init__(self, number: int, cause: str, output: str = "") -> None:
        super().__init__(cause)
        self.number, self.output = number, output


def waived_by(remarks: Iterable[Remark], task: PlannedTask) -> list[int]:
    """Return the steps whose commands a person has said to skip."""
    named = {
        int(n) for one in remarks for found in WAIVER.findall(one.text) for n in re.findall(r"\d+", found)
    }
    return [number for number, step in enumerate(task.steps, 1) if step.command and number in named]


class Steps:
    def __init__(self, task: PlannedTask, *, exact: bool = True, waived: Collection[int] = ()) -> None:
        """`exact` is whether each edit says just where its code goes."""
        self.task, self._exact, self._waived = task, exact, waived
        self._actions = [
            (number, action)
            for number, step in enumerate(task.steps, 1)
            for action, wanted in (("edit", step.edits), ("run", step.command))
            if wanted
        ]
        self.done = 0
        """How many of the edits and commands are behind it."""
        self.results: dict[int, CommandResult] = {}
        """The result of each command that ended as expected, by its step's number."""

    def go_on(self, checkout: WorkingCopy) -> None:
        """Do all that is left. Raises EditNotMade, UnexpectedResult or NeedsApproval."""
        for number, action in self._actions[self.done :]:
            if action == "edit":
                self.done += 1
                self._edit(number, checkout)
                continue
            if number not in self._waived:
                self._install(number, checkout)
                self._run(number, checkout)
            self.done += 1

    def confirm(self, checkout: Checkout) -> None:
        """Run the last command again, as it says nothing of what was edited or left out after it ran."""
        last = [number for number, action in self._actions if action == "run" and number not in self._waived][
            -1:
        ]
        if last and self.task.steps[last[0] - 1].expect == "pass":
            self._run(last[0], checkout, " on the files that were to be committed")

    def _edit(self, number: int, checkout: Checkout) -> None:
        step = self.task.steps[number - 1]
        if not self._exact:
            raise EditNotMade(f"Step {number} does not say exactly where its change to {step.path} goes.")
        try:
            if step.deletes:
                with bad_path_as_misuse():
                    checkout.delete(step.path)
            else:
                edit(checkout, step.path, step.old, step.code)
        except Misuse as cause:
            raise EditNotMade(f"The edit of step {number} could not be made. {cause}") from None

    def _install(self, number: int, checkout: WorkingCopy) -> None:
        try:
            checkout.install()
        except Misuse as cause:
            raise UnexpectedResult(number, f"Step {number} could not be run.", str(cause)) from None

    def _run(self, number: int, checkout: Checkout, where: str = "") -> None:
        step = self.task.steps[number - 1]
        ran = checkout.run(step.command)
        has_tests = any(is_test_file(one.path) and not one.deletes for one in self.task.steps)
        if how := _unexpected_result(step, ran, has_tests):
            cause = f"At step {number}, {clipped(step.command, 200)} {how}{where}."
            raise UnexpectedResult(number, cause, ran.output)
        self.results[number] = ran


def _unexpected_result(step: Step, ran: CommandResult, has_tests: bool) -> str | None:
    if ran.stopped:
        return f"was stopped, as {ran.stopped}"
    if ran.code in totals.SHELL_COULD_NOT_START_IT:
        return f"could not be run (exit code {ran.code})"
    if totals.found_no_tests(ran) and (has_tests or step.expect == "fail"):
        return f"should {step.expect}, and found no tests or skipped them all"
    if step.expect == "pass":
        return f"should pass, and failed with exit code {ran.code}" if ran.code else None
    return None if ran.code else "should fail, and passed"
