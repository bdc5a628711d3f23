"""Finds the faults in a plan, and words them so that the planner can mend them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from agents.code.test_parsing import belongs_to_tests
from agents.interfaces.repository import Repository
from agents.records.plan import Plan, PlannedFile, PlannedTask, Step
from agents.ship import placeholders
from agents.text import clipped

TYPES = ("feat", "fix", "refactor", "perf", "test", "docs", "build", "ci", "chore", "style", "revert")
SUBJECT = re.compile(rf"(?:{'|'.join(TYPES)})\([\w./-]+\)!?: \S.*")
LONGEST_SUBJECT = 100
MEANT_EMPTY = ("__init__.py", "py.typed", ".gitkeep")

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
    tree = set(repository.files(plan.base.commit))
    for number, task in enumerate(plan.tasks, 1):
        own = [*_task_faults(task), *_order_faults(task, plan.tests_pass_before)]
        for file in task.files:
            if fault := _path_fault(file, tree):
                own.append(fault)
            elif file.change == "delete":
                tree.remove(file.path)
            else:
                tree.add(file.path)
        found += [f"Task {number}: {fault}" for fault in own]
        for n, step in enumerate(task.steps, 1):
            existing = repository.read(plan.base.commit, step.path) if step.path in tree else None
            found += [
                f"Task {number}, step {n}: {fault}" for fault in _step_faults(step, task, existing or "")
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
    if not (task.files and task.steps):
        yield "It needs at least one file and one step."
    if len({file.path for file in task.files}) < len(task.files):
        yield "It lists a file twice."
    written = {step.path for step in task.steps if step.code.strip() or step.command.strip()}
    for file in task.files:
        if file.change != "delete" and file.path not in written and not file.path.endswith(MEANT_EMPTY):
            yield f"No step has {file.path!r} as its path, with the code or the command that changes it."


def _path_fault(file: PlannedFile, tree: set[str]) -> str | None:
    """Return what is wrong with a planned file's path, if anything.

    `tree` is the repository's files once the earlier tasks are done.
    """
    path, parts = file.path, file.path.split("/")
    if {"", ".", ".."} & set(parts) or "\\" in path or path != path.strip() or not path.isprintable():
        return f"{path!r} must be a file's plain path from the repository's root, such as src/app.py."
    if ".git" in map(str.lower, parts):
        return f"{path!r} belongs to git."
    if any(other.startswith(f"{path}/") for other in tree):
        return f"{path!r} is a folder. Name each file."
    if file.change != "create":
        return None if path in tree else f"It cannot {file.change} {path!r}, which does not exist by then."
    if path in tree:
        return f"It cannot create {path!r}, which exists by then."
    if blocked := tree & set(map(str, PurePosixPath(path).parents)):
        return f"It cannot create {path!r}, as {blocked.pop()!r} is a file."
    return None


def _step_faults(step: Step, task: PlannedTask, existing: str) -> Iterator[str]:
    yield from _prose_faults("The text", step.text)
    if (step.path or step.code.strip()) and step.path not in {file.path for file in task.files}:
        yield "Its path must be the one of the task's files that it changes."
    if bool(step.command.strip()) == (step.expect == "nothing to run"):
        yield 'A step with a command expects "pass" or "fail", and any other has "nothing to run".'
    if step.command.strip() and not step.output.strip():
        yield "Its command needs an expected output."
    for part, placeholder in (
        ("code", placeholders.in_code(step.code, step.path, existing)),
        ("command", placeholders.in_command(step.command)),
        ("output", placeholders.in_output(step.output)),
    ):
        if placeholder:
            yield f"Its {part} has a placeholder, {clipped(placeholder, 80)!r}. Write the real thing."


def _order_faults(task: PlannedTask, tests_pass_before: bool) -> Iterator[str]:
    expected = [step.expect for step in task.steps if step.expect != "nothing to run"]
    if expected[-1:] == ["fail"]:
        yield "Its last command fails. A task must leave the checks passing, so it needs the code too."
    written = [(n, step.path) for n, step in enumerate(task.steps, 1) if step.code.strip()]
    tests = [n for n, path in written if belongs_to_tests(path)]
    code = [n for n, path in written if _CODE.search(path) and n not in tests]
    failing = [n for n, step in enumerate(task.steps, 1) if step.expect == "fail"]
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
