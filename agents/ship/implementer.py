"""Makes one commit: a task of the approved plan, or a fix. Code, not the model, says if it may be made."""

import json
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Never

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.code.diffs import Change
from agents.records import Ask, Card
from agents.records.commit import Commit, NoCommit
from agents.records.plan import Plan
from agents.records.task import Feedback
from agents.repositories import installs
from agents.repositories.branch import Branch
from agents.repositories.material import house_rules, notes, quoted
from agents.repositories.read_tools import read_tools
from agents.ship.checks import CheckReport, check_branch
from agents.ship.edit_tools import edit_tools
from agents.ship.plan_steps import Steps
from agents.ship.working_copy import WorkingCopy, approved_checkout, lock_updates
from agents.text import clipped
from agents.text.credentials import masked
from agents.text.markdown import fenced
from agents.tools import Finished, Halt, Misuse, Tool, tool

FIX_SUBJECT = "fix(review): resolve review blockers"


class RunStep(BaseModel):
    """Run a step's command, as the plan wrote it. An unexpected exit code ends the task."""

    step: int


class Stop(BaseModel, use_attribute_docstrings=True):
    """Commit nothing, and hand the work back to a person."""

    cause: str
    """What you expected, what you found, and what they need to decide, in two or three sentences."""


class Finish(BaseModel, use_attribute_docstrings=True):
    """Commit these files, if the build and the tests pass with them. A new failure ends the task."""

    files: list[str]
    """Each file that you meant to create, change or delete. Empty if nothing needed changing."""
    note: str = ""
    """Anything that you did otherwise than you were asked, or left undone, and why. Usually empty."""


@dataclass(frozen=True)
class Work:
    """The tools and state for making one commit."""

    branch: Branch
    checkout: WorkingCopy
    steps: Steps | None
    """The task's steps, or None for a fix."""

    def tools(self) -> list[Tool[Sequence[Commit | NoCommit]]]:
        # A fix is offered run_step too: the same tools for every commit let them share one cached prefix.
        return [
            *read_tools(self.checkout),
            *edit_tools(self.checkout),
            tool("run_step", RunStep, self._run_step),
            tool("stop", Stop, self._stop),
            tool("finish", Finish, self._finish),
        ]

    def save(self) -> str:
        done, last_seen = (self.steps.done, self.steps.last_seen) if self.steps else (0, "")
        return json.dumps([self.checkout.patch(), done, last_seen])

    def restore(self, saved: str) -> None:
        patch, done, last_seen = json.loads(saved)
        if patch:
            self.checkout.apply(patch)
        if self.steps:
            self.steps.done, self.steps.last_seen = done, last_seen

    def _run_step(self, call: RunStep) -> str:
        if not self.steps:
            raise Misuse("A fix has no steps. Use run.")
        note = self.checkout.install()
        return f"{note}\n{self.steps.run(call.step, self.checkout)}".lstrip()

    def _stop(self, call: Stop) -> Never:
        if not call.cause.strip():
            raise Misuse("Say why you are stopping.")
        raise self._halt(f"The implementer says: {clipped(call.cause, 1000)}")

    def _finish(self, call: Finish) -> Finished[Sequence[Commit | NoCommit]]:
        files, changed = {str(PurePosixPath(path)) for path in call.files}, set(self.checkout.changed())
        self._require_ready(files, changed)
        if not files:
            why = clipped(masked(call.note), 500) or "It gave no reason."
            return Finished(
                [NoCommit(warnings=(f"{self._name} changed nothing. The implementer says: {why}",))]
            )
        message = self.steps.task.commit if self.steps else FIX_SUBJECT
        change = Change(message=message, patch=self.checkout.patch(sorted(files)), at=int(time.time()))
        after = self.branch.plus(change)
        if updates := lock_updates(after, self.branch.head):
            files -= updates.keys()
            patch = self.checkout.patch(sorted(files)) + "".join(updates.values())
            change = change.model_copy(update={"patch": patch})
            after = self.branch.plus(change)
            written = {
                installs.fingerprint(file) for file in after.dependencies.files if file.path in updates
            }
            after = replace(after, allowed=after.allowed | written)
        locks = tuple(path for path, patch in updates.items() if patch)
        files.update(locks)
        commit = Commit(
            change=change,
            files=tuple(sorted(files)),
            tested=self._tested(after).summary,
            note=clipped(masked(call.note), 500),
            left_out=tuple(sorted(changed - files))[:20],
            allowed=tuple(sorted(after.allowed)),
            locks=locks,
            warnings=self._warnings(files),
        )
        return Finished([commit])

    def _require_ready(self, files: set[str], changed: set[str]) -> None:
        if self.steps and self.steps.left:
            raise Misuse(
                f"These steps have not been run: {', '.join(map(str, self.steps.left))}. Use run_step."
            )
        if unchanged := files - changed:
            raise Misuse(
                f"These are unchanged, or ignored by git: {_listed(unchanged)}. "
                f"The changed files are: {_listed(changed) or 'none'}."
            )
        if forgotten := (self._planned() & changed) - files:
            raise Misuse(f"The task's commit also needs these, which you changed: {_listed(forgotten)}.")

    def _tested(self, after: Branch) -> CheckReport:
        """Run the checks on a fresh checkout of the commit, where no stray file can help."""
        with approved_checkout(after, after.head) as checkout:
            verdict = check_branch(after, final=False)
            if verdict.state == "failed" and not self._inherited(verdict):
                raise self._halt(f"{verdict.summary}\n\n{verdict.excerpt}")
            if self.steps:
                self.steps.confirm(after.changes[-1].patch, checkout)
        return verdict

    def _inherited(self, verdict: CheckReport) -> bool:
        """Return whether the branch had all these failures before this fix.

        A fix may leave the branch's own failures for the tester to find, and for the next round.
        """
        if self.steps:
            return False
        return verdict.failures <= check_branch(self.branch, final=False).failures

    def _warnings(self, files: set[str]) -> tuple[str, ...]:
        if not self.steps:
            return ()
        warnings = [
            f"Step {n} was not run, as a person's note said to skip it: "
            + clipped(self.steps.task.steps[n - 1].command, 120)
            for n in self.steps.waived
        ]
        if untouched := self._planned() - files:
            warnings.append(
                f"The plan names files that this commit leaves as they were: {_listed(untouched)}."
            )
        return tuple(warnings)

    @property
    def _name(self) -> str:
        return self.steps.name if self.steps else "The fix"

    def _halt(self, cause: str) -> Halt:
        return Halt(f"{self._name} stopped, and nothing was committed. {masked(cause)}".strip())

    def _planned(self) -> set[str]:
        return {file.path for file in self.steps.task.files} if self.steps else set()


class Implementer(Agent[Plan | Feedback, Commit | NoCommit]):
    name = "implementer"
    group = "ship"
    title = "Implement"
    produces = (Commit, NoCommit)
    tier = "standard"
    reply = Finish

    def run(self, subject: Plan | Feedback, ctx: Context) -> Sequence[Commit | NoCommit] | Ask:
        branch = Branch.so_far(ctx)
        branch = replace(branch, allowed=branch.allowed | installs.allowed_by(ctx.step.remarks))
        # An approval must leave the prompt as it was, or the saved work would not be found again.
        remarks = [remark for remark in ctx.step.remarks if not installs.approves(remark)]
        if ctx.step.task:
            number = branch.plan.tasks.index(ctx.step.task) + 1
            steps = Steps(ctx.step.task, number, remarks)
            assignment = _task(branch.plan, number, steps)
        elif blockers := _blockers(subject, ctx):
            steps, assignment = None, {"task": None, "blockers": [quoted(text, 6000) for text in blockers]}
        else:
            return []
        material = {"notes": notes(remarks), **house_rules(branch.repository, branch.base), **assignment}
        with closing(WorkingCopy(branch)) as checkout:
            work = Work(branch, checkout, steps)
            try:
                return ctx.converse(work.tools(), work, commit=branch.head, **material)
            except installs.NeedsApproval as question:
                return Ask(question=str(question))


def _task(plan: Plan, number: int, steps: Steps) -> dict[str, object]:
    outline = "\n".join(f"Task {n}: {task.title}" for n, task in enumerate(plan.tasks, 1))
    return {
        "plan": fenced(f"{plan.overview(str)}\n\n{outline}"),
        "number": number,
        "task": fenced(steps.task.markdown(number, str)),
        "due": steps.due,
        "waived": steps.waived,
    }


def _blockers(subject: Plan | Feedback, ctx: Context) -> Sequence[str]:
    if ctx.step.blockers:
        return [_in_words(saved.record.card()) for saved in ctx.step.blockers]
    # A round whose blockers have all been rejected must not start on the feedback a second time.
    answered = any(
        ref.hash == subject.hash for saved in ctx.step.so_far(Commit) for ref in saved.record.built_on
    )
    return subject.points if isinstance(subject, Feedback) and not answered else ()


def _in_words(card: Card) -> str:
    facts = (f"{label}: {value}" for label, value in card.facts)
    return "\n".join(filter(None, (", ".join(card.labels), card.text, *card.points, *facts, card.code)))


def _listed(paths: set[str]) -> str:
    return clipped(", ".join(sorted(paths)), 600)


implementer = Implementer()
