"""Carries a plan out on throwaway checkouts before anyone sees it, and writes into it what was seen."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from agents.code import runner_output
from agents.code.diffs import FileDiff
from agents.records.plan import Plan, PlannedFile, PlannedTask, Rehearsal
from agents.repositories import installs
from agents.repositories.branch import Branch
from agents.ship import totals
from agents.ship.checks import CheckReport, check_branch
from agents.ship.comparison import as_shown
from agents.ship.plan_steps import EditNotMade, Steps, UnexpectedResult
from agents.ship.working_copy import WorkingCopy, approved_checkout
from agents.text import clipped
from agents.tools import Misuse

OUTPUT_FOR_THE_PLANNER = 4000
OUTPUT_IN_THE_PLAN = 600
NAMES_KEPT = 30


def rehearsed(branch: Branch) -> Plan:
    """Return the plan of a branch with no commits, with the files that it changed and what was printed.

    Raises Misuse if a step or a check goes wrong, and NeedsApproval before it installs anything new.
    """
    plan, allowed = branch.plan, branch.allowed
    tasks: list[PlannedTask] = []
    failed: dict[str, list[str]] = {}
    for number, task in enumerate(plan.tasks, 1):
        steps = Steps(task)
        before, branch = branch, _committed(number, steps, branch)
        tasks.append(_as_seen(steps, branch.repository.diff(before.head, branch.head)))
        for line, names in _expected_failures(steps):
            failed[line] = [*failed.get(line, ()), *names]
    fixed = dict.fromkeys(as_shown(name) for line, names in failed.items() for name in names or [line])
    seen = Rehearsal(fixed=tuple(fixed)[:NAMES_KEPT], allowed=tuple(sorted(allowed)))
    report = check_branch(replace(branch, plan=plan.model_copy(update={"rehearsal": seen})), final=True)
    if report.state == "failed":
        raise Misuse(f"The steps went as planned, but the checks did not. {report.summary}\n{report.excerpt}")
    _require_mended(branch, failed, report)
    manifests = (file for file in branch.dependencies.files if file.path not in branch.locks)
    seen = seen.model_copy(update={"checks": report.brief})
    noted = {"tasks": tuple(tasks), "rehearsal": seen, "installs": installs.described(manifests)}
    return plan.model_copy(update=noted)


def _committed(number: int, steps: Steps, branch: Branch) -> Branch:
    """Carry out a task in a fresh checkout, and return the branch with its commit."""
    with closing(WorkingCopy(branch)) as checkout:
        try:
            steps.go_on(checkout)
        except EditNotMade as cause:
            raise Misuse(f"Task {number}: {cause}") from None
        except UnexpectedResult as result:
            output = runner_output.excerpt(result.output, room=OUTPUT_FOR_THE_PLANNER)
            raise Misuse(f"Task {number}: {result}\n{output}") from None
        named = {step.path for step in steps.task.steps if step.path}
        if unchanged := named - set(checkout.changed()):
            raise Misuse(
                f"Task {number}: its steps leave these as they were, or git ignores them: "
                + clipped(", ".join(sorted(unchanged)), 600)
            )
        return checkout.commit(steps.task.commit, named)[1]


def _as_seen(steps: Steps, diff: list[FileDiff]) -> PlannedTask:
    outputs = {
        number: runner_output.excerpt(ran.output, room=OUTPUT_IN_THE_PLAN) or "no output"
        for number, ran in steps.results.items()
    }
    seen = (
        step.model_copy(update={"output": outputs.get(n, "")}) for n, step in enumerate(steps.task.steps, 1)
    )
    return steps.task.model_copy(update={"steps": tuple(seen), "files": tuple(map(_planned, diff))})


def _planned(file: FileDiff) -> PlannedFile:
    if file.before is None:
        return PlannedFile(path=file.path, change="create")
    return PlannedFile(path=file.path, change="delete" if file.after is None else "modify")


def _expected_failures(steps: Steps) -> Iterator[tuple[str, list[str]]]:
    """Yield each command that failed as expected, with its failing tests. A later step has seen it pass."""
    for number, ran in steps.results.items():
        if ran.code:
            yield steps.task.steps[number - 1].command, totals.failing_tests(ran)


def _require_mended(branch: Branch, failed: Mapping[str, list[str]], report: CheckReport) -> None:
    """Run each command that failed at first on the finished branch, unless the checks vouch for it.

    It may have passed before a later edit, or thanks to a file that no step names.
    """
    passed = {one.command.line for one in report.outcomes if one.state == "passed"}
    tests_ran = report.state in ("passed", "failed before")
    if not (lines := [line for line in failed if not (line in passed or (failed[line] and tests_ran))]):
        return
    with approved_checkout(branch, branch.head) as fresh:
        for line in lines:
            if (ran := fresh.run(line)).code:
                raise Misuse(
                    f"{clipped(line, 200)} should pass, and fails in a fresh checkout of what the plan "
                    f"commits.\n{runner_output.excerpt(ran.output, room=OUTPUT_FOR_THE_PLANNER)}"
                )
