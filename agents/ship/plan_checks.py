"""Finds the faults in a plan that carrying it out would not show, and words them for the planner."""

import re
from collections.abc import Iterator

from agents.code.test_parsing import belongs_to_tests
from agents.interfaces.repository import Repository
from agents.records.plan import Plan, PlannedTask, Step
from agents.ship import placeholders
from agents.text import clipped

TYPES = ("feat", "fix", "refactor", "perf", "test", "docs", "build", "ci", "chore", "style", "revert")
SUBJECT = re.compile(rf"(?:{'|'.join(TYPES)})\([\w./-]+\)!?: \S.*")
LONGEST_SUBJECT = 100

_CODE = re.compile(
    r"\.(?:py|go|[cm]?[jt]sx?|vue|svelte|rs|java|kt|scala|rb|php|cs|swift|exs?|c|cc|cpp|h|hpp)$"
)


def faults(plan: Plan, repository: Repository) -> list[str]:
    found = [
        *_prose_faults("The goal", plan.goal),
        *_prose_faults("The architecture", plan.architecture),
        *_prose_faults("The stack", plan.stack),
    ]
    if not plan.tasks:
        found.append("There are no tasks.")
    existing = repository.read_all(
        plan.base.commit, [step.path for task in plan.tasks for step in task.steps]
    )
    for number, task in enumerate(plan.tasks, 1):
        own = [*_task_faults(task), *_order_faults(task, plan.tests_pass_before)]
        found += [f"Task {number}: {fault}" for fault in own]
        for n, step in enumerate(task.steps, 1):
            found += [
                f"Task {number}, step {n}: {one}" for one in _step_faults(step, existing[step.path] or "")
            ]
    return found


def _task_faults(task: PlannedTask) -> Iterator[str]:
    yield from _prose_faults("The title", task.title)
    if (
        not (SUBJECT.fullmatch(task.commit) and task.commit.isprintable())
        or len(task.commit) > LONGEST_SUBJECT
    ):
        yield (
            f"The commit must be one line, `type(scope): subject`, of at most {LONGEST_SUBJECT} characters. "
            f"The types are {', '.join(TYPES)}."
        )
    if not any(step.path for step in task.steps):
        yield "It needs a step that changes a file."


def _step_faults(step: Step, existing: str) -> Iterator[str]:
    yield from _prose_faults("The text", step.text)
    if (step.path or step.old or step.code or step.deletes) and not _is_plain(step.path):
        yield f"{step.path!r} must be a file's plain path from the repository's root, such as src/app.py."
    if step.deletes and (step.old or step.code):
        yield "A step that deletes a file has no code. Create the file again in the next."
    if bool(step.command.strip()) == (step.expect == "nothing to run") or step.command.isspace():
        yield 'A step with a command expects "pass" or "fail", and any other has "nothing to run".'
    for part, placeholder in (
        ("code", placeholders.in_code(step.code, step.path, existing)),
        ("command", placeholders.in_command(step.command)),
    ):
        if placeholder:
            yield f"Its {part} has a placeholder, {clipped(placeholder, 80)!r}. Write the real thing."


def _is_plain(path: str) -> bool:
    odd = {"", ".", ".."} & set(path.split("/")) or "\\" in path or path != path.strip()
    return not odd and path.isprintable()


def _order_faults(task: PlannedTask, tests_pass_before: bool) -> Iterator[str]:
    failing = [n for n, step in enumerate(task.steps, 1) if step.expect == "fail"]
    for n in failing:
        if (task.steps[n - 1].command, "pass") not in (
            (step.command, step.expect) for step in task.steps[n:]
        ):
            yield f"The command of step {n} is never seen to pass. Run it again, unchanged, after the code."
    written = [(n, step.path) for n, step in enumerate(task.steps, 1) if step.old or step.code.strip()]
    tests = [n for n, path in written if belongs_to_tests(path)]
    code = [n for n, path in written if _CODE.search(path) and n not in tests]
    if not code or tests_pass_before:
        return
    if tests and code[0] < tests[0]:
        yield f"The code in step {code[0]} comes before its test in step {tests[0]}. Write the test first."
    # The last of the code, as some languages keep a test in the file that it tests.
    elif not (failing and failing[0] < code[-1]) and not task.untested.strip():
        yield (
            f"The code in step {code[0]} comes before any test has been seen to fail. Write the test, run it "
            'expecting "fail", then write the code. If no test could fail first, say why in `untested`.'
        )


def _prose_faults(name: str, text: str) -> Iterator[str]:
    if not text.strip():
        yield f"{name} is empty."
    elif placeholder := placeholders.in_prose(text):
        yield f"{name} has a placeholder, {placeholder!r}. Spell it out, or quote it if it is meant so."
