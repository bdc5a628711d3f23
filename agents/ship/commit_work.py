"""The work on one commit, and the tools with which a model ends it. Code says whether it may be made."""

import json
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Never

from pydantic import BaseModel

from agents.base import Remark
from agents.code import runner_output
from agents.records.commit import Commit, NoCommit
from agents.records.plan import PlannedTask
from agents.repositories.branch import Branch
from agents.repositories.material import notes
from agents.repositories.read_tools import read_tools
from agents.ship.checks import CheckReport, check_branch
from agents.ship.conflicts import lost_lock_changes
from agents.ship.edit_tools import OUTPUT_SHOWN, edit_tools
from agents.ship.plan_steps import EditNotMade, Steps, UnexpectedResult, waived_by
from agents.ship.working_copy import WorkingCopy, approved_checkout
from agents.text import clipped
from agents.text.credentials import masked
from agents.text.markdown import fenced
from agents.tools import Finished, Halt, Misuse, Progress, Tool, tool

FIX_SUBJECT = "fix(review): resolve review blockers"
AS_PLANNED = "Its steps went as planned."
MENDS = 2
"""How often the model may put its own work right before a person is called."""


class Stop(BaseModel, use_attribute_docstrings=True):
    """Commit nothing, and hand the work back to a person."""

    cause: str
    """What you expected, what you found, and what they need to decide, in two or three sentences."""


class Finish(BaseModel, use_attribute_docstrings=True):
    """Carry out any steps that are left, and commit if the build and the tests then pass."""

    files: list[str]
    """Each file that you meant to create, change or delete. Empty if nothing needed changing."""
    note: str = ""
    """What you did otherwise than you were asked, or left undone, and why. It goes in the pull request."""


class Work(Progress):
    def __init__(
        self, branch: Branch, checkout: WorkingCopy, task: PlannedTask | None, remarks: Sequence[Remark]
    ) -> None:
        """With no task, it is a fix."""
        self.branch, self.task, self.remarks = branch, task, notes(remarks)
        self._checkout = checkout
        self._waived = waived_by(remarks, task) if task else []
        self._steps = Steps(
            task or PlannedTask(title="", files=(), steps=(), commit=FIX_SUBJECT),
            exact=bool(branch.plan.rehearsal),
            waived=self._waived,
        )
        self._planned = {file.path for file in self._steps.task.files}
        self._mended = 0
        self._so_far = ""

    def by_code(self) -> Commit | None:
        """Carry out the task, and return its commit unless a model is needed."""
        if not self.task:
            return None
        try:
            self._steps.go_on(self._checkout)
            files = self._planned & set(self._checkout.changed())
            commit = self._checkout.commit(self.task.commit, files)[0] if files else None
        except UnexpectedResult as result:
            self._so_far = f"{result}\n{_for_the_model(result.output)}"
        except (EditNotMade, Misuse) as cause:
            self._so_far = str(cause)
        else:
            untouched = self._planned - set(commit.files if commit else ())
            self._so_far = (
                f"The steps are done. Planned files that are unchanged: {_listed(untouched) or 'none'}."
            )
            if commit and not (untouched or self.remarks):
                return commit.model_copy(update={"tested": AS_PLANNED})
        return None

    def tools(self) -> list[Tool[Commit | NoCommit]]:
        return [
            *read_tools(self._checkout),
            *edit_tools(self._checkout),
            tool("stop", Stop, self._stop),
            tool("finish", Finish, self._finish),
        ]

    def save(self) -> str:
        return json.dumps([self._checkout.save(), self._steps.done, self._mended])

    def restore(self, saved: str) -> None:
        files, self._steps.done, self._mended = json.loads(saved)
        self._checkout.restore(files)

    def describe(self) -> str:
        return self._so_far

    def _stop(self, call: Stop) -> Never:
        if not call.cause.strip():
            raise Misuse("Say why you are stopping.")
        raise self._halt(f"The implementer says: {clipped(call.cause, 1000)}")

    def _finish(self, call: Finish) -> str | Finished[Commit | NoCommit]:
        named = {str(PurePosixPath(path)) for path in call.files}
        if self.task and not self.remarks and (outside := named - set(self.branch.plan.paths)):
            raise Misuse(
                f"These are outside the approved plan: {_listed(outside)}. Do without them, or use stop."
            )
        try:
            self._steps.go_on(self._checkout)
            return Finished(self._commit(named, clipped(masked(call.note), 500)))
        except EditNotMade as cause:
            return f"{cause} Make that edit yourself, and finish again."
        except UnexpectedResult as result:
            advice = f" If the step is wrong, retry with the note “skip step {result.number}”."
            self._slip(str(result), result.output, advice)

    def _commit(self, named: set[str], note: str) -> Commit | NoCommit:
        changed = set(self._checkout.changed())
        if unchanged := named - changed - self._planned:
            raise Misuse(
                f"These are unchanged, or ignored by git: {_listed(unchanged)}. "
                f"The changed files are: {_listed(changed) or 'none'}."
            )
        if not ((files := (named | self._planned) & changed) or self.branch.conflicts):
            why = note or "It gave no reason."
            return NoCommit(warnings=(f"{self._name} changed nothing. The implementer says: {why}",))
        commit, after = self._checkout.commit(self._steps.task.commit, files)
        if self.task:
            with approved_checkout(after, after.head) as fresh:
                self._steps.confirm(fresh)
        report = check_branch(after, final=False)
        if report.state == "failed" and not self._inherited(report):
            self._slip(report.summary, report.excerpt)
        warnings = (*self._warnings(commit), *lost_lock_changes(self.branch, after))
        return commit.model_copy(update={"tested": report.summary, "note": note, "warnings": warnings})

    def _inherited(self, report: CheckReport) -> bool:
        """Return whether the branch had all these failures before this fix.

        A fix may leave the branch's own failures for the tester to find, and for the next round.
        """
        if self.task or self.branch.conflicts:
            return False
        return report.failures <= check_branch(self.branch, final=False).failures

    def _warnings(self, commit: Commit) -> tuple[str, ...]:
        warnings = [
            f"Step {n} was not run, as a person's note said to skip it: "
            + clipped(self._steps.task.steps[n - 1].command, 120)
            for n in self._waived
        ]
        if untouched := self._planned - set(commit.files):
            warnings.append(
                f"The plan names files that this commit leaves as they were: {_listed(untouched)}."
            )
        return tuple(warnings)

    def _slip(self, cause: str, output: str, advice: str = "") -> Never:
        """Hand a failure back to the model, or to a person once the model has had its tries."""
        if self._mended == MENDS:
            raise self._halt(f"{cause}{advice}\n\n{runner_output.excerpt(output)}")
        self._mended += 1
        tries = "once more" if self._mended == MENDS else "twice"
        raise Misuse(
            f"Nothing was committed. {cause}\n{_for_the_model(output)}\nYou may mend a slip {tries}."
        )

    def _halt(self, cause: str) -> Halt:
        self._mended = 0
        return Halt(f"{self._name} stopped, and nothing was committed. {masked(cause)}".strip())

    @property
    def _name(self) -> str:
        if not self.task:
            return "The fix"
        return f"Task {self.branch.plan.tasks.index(self.task) + 1}, “{clipped(self.task.title, 80)}”,"


def _for_the_model(output: str) -> str:
    return fenced(runner_output.excerpt(output, room=OUTPUT_SHOWN))


def _listed(paths: set[str]) -> str:
    return clipped(", ".join(sorted(paths)), 600)
