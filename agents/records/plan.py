"""The plan that a person approves before code reaches a branch. The planner reads `Instruction`'s words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from agents.code.diffs import Base, FileDiff
from agents.code.weakening import changes_configuration
from agents.records import Card, Record
from agents.text import clipped
from agents.text.markdown import fenced, with_code

TASKS_SHOWN = 6
Prose = Callable[[str], str]


class PlannedFile(BaseModel, frozen=True, use_attribute_docstrings=True):
    path: str
    """Relative to the repository's root."""
    change: Literal["create", "modify", "delete"]


class Instruction(BaseModel, frozen=True, use_attribute_docstrings=True):
    text: str
    """What to do, in a short sentence."""
    path: str = ""
    """The one file that it changes, if any."""
    old: str = ""
    """The passage that `code` replaces, which must occur once. Empty to append, or to create the file."""
    code: str = ""
    deletes: bool = False
    """Whether it deletes the file."""
    command: str = ""
    """A shell command to run at the repository's root."""
    expect: Literal["pass", "fail", "nothing to run"] = "nothing to run"

    @property
    def edits(self) -> bool:
        """Whether it changes its file itself. A step with only a command names a file that this generates."""
        return bool(self.path) and bool(self.old or self.code or self.deletes or not self.command)


class Step(Instruction, frozen=True):
    output: str = ""
    """The telling part of what its command printed in the rehearsal."""

    def markdown(self, number: int, prose: Prose) -> Iterator[str]:
        place = f"{'deletes ' * self.deletes}`{self.path}`"
        yield f"- [ ] **Step {number}:** {prose(f'{self.text} ({place})' if self.path else self.text)}"
        if self.old:
            yield from ("Replace:", fenced(self.old), "With:" if self.code else "With nothing.")
        if self.code:
            yield fenced(self.code)
        if self.command:
            yield from (
                "Run:",
                fenced(self.command),
                f"Expected to {self.expect}, with:",
                fenced(self.output),
            )


class PlannedTask(BaseModel, frozen=True, use_attribute_docstrings=True):
    title: str
    files: tuple[PlannedFile, ...]
    """Every file that its commit holds."""
    steps: tuple[Step, ...]
    commit: str
    """The commit's subject: type(scope): subject, with a type such as feat, fix, refactor, test or docs."""
    untested: str = ""
    """Only if it changes code that no test could fail for first: the reason."""

    def markdown(self, number: int, prose: Prose) -> str:
        parts = [
            f"## Task {number}: {prose(self.title)}",
            "\n".join(f"- {file.change.capitalize()} {prose(f'`{file.path}`')}" for file in self.files),
            self.untested and f"**No failing test comes first:** {prose(self.untested)}",
            "### Steps",
            *(part for n, step in enumerate(self.steps, 1) for part in step.markdown(n, prose)),
            f"**Commit:** {prose(self.commit)}",
        ]
        return "\n\n".join(filter(None, parts))


class Rehearsal(BaseModel, frozen=True):
    """What code saw when it carried a plan out on a throwaway checkout."""

    fixed: tuple[str, ...] = ()
    """The tests that failed before the code was in and passed after, or the command if it names none."""
    checks: str = ""
    """How the repository's checks went with the whole change."""
    allowed: tuple[str, ...] = ()
    """The fingerprints of the changes to the dependencies that a person let it install."""


class Plan(Record, frozen=True):
    kind = "plan"
    prefix = "PLAN"
    plural = "Plan"
    redo_label = "Request changes"

    key: str | None = "plan"
    base: Base
    goal: str
    architecture: str
    stack: str
    tasks: tuple[PlannedTask, ...]
    assumptions: tuple[str, ...] = ()
    """The questions that could not change the files or the tests, each with the answer that was taken."""
    drops_tests: tuple[str, ...] = ()
    """The names of tests that it deletes, skips or empties."""
    tests_pass_before: bool = False
    """Whether its new tests are meant to pass on the base commit too, as for a refactoring."""
    installs: tuple[str, ...] = ()
    """The files from which it installs other dependencies, each with the lines that it writes there."""
    keeps_configuration: tuple[str, ...] = ()
    """The files that can hold the settings of tests or linters, and of which it changes only other parts."""
    rehearsal: Rehearsal | None = None
    """None in a plan from a release that tried none out. Its steps don't say exactly where code goes."""
    replies_read: int = 0
    """How many of the thread's replies the planner had been given."""
    spent_usd: float = 0

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(file.path for task in self.tasks for file in task.files))

    def code_for(self, path: str) -> list[str]:
        return [step.code for task in self.tasks for step in task.steps if step.path == path]

    def card(self) -> Card:
        points = [f"Task {n}: {clipped(task.title, 80)}" for n, task in enumerate(self.tasks, 1)]
        if len(points) > TASKS_SHOWN:
            points[TASKS_SHOWN - 1 :] = [f"and {len(points) - TASKS_SHOWN + 1} more tasks"]
        untested = [f"task {n}" for n, task in enumerate(self.tasks, 1) if task.untested]
        seen = self.rehearsal or Rehearsal()
        facts = {
            "Files": _as_many_as_fit(self._files(), 400),
            "Failed before, passed after": _as_many_as_fit(seen.fixed, 200),
            "Checks, with the change": clipped(seen.checks, 160),
            "Installs dependencies from": _as_many_as_fit(self.installs, 400, " · "),
            "Assumes": _as_many_as_fit(self.assumptions, 250, " · "),
            "Removes or skips tests": _as_many_as_fit(self.drops_tests, 150),
            "Changes test or CI configuration": _as_many_as_fit(self._configuration(), 150),
            "New tests": "are meant to pass before the change too" if self.tests_pass_before else "",
            "No failing test first": _as_many_as_fit(untested, 50),
            "Spent so far": f"${self.spent_usd:.2f}",
        }
        return Card(
            clipped(self.goal, 300),
            labels=(f"from {clipped(self.base.branch, 40)} at {self.base.commit[:7]}",),
            facts=tuple((label, value) for label, value in facts.items() if value),
            points=tuple(points),
        )

    def document(self) -> str:
        """Return the whole plan, in Markdown."""
        return self.markdown(with_code)

    def markdown(self, prose: Prose) -> str:
        tasks = (task.markdown(number, prose) for number, task in enumerate(self.tasks, 1))
        return "\n\n".join(["# Plan", self.overview(prose), *tasks]) + "\n"

    def overview(self, prose: Prose) -> str:
        parts = [
            f"**Goal:** {prose(self.goal)}",
            f"**Architecture:** {prose(self.architecture)}",
            f"**Stack:** {prose(self.stack)}",
            f"**Starts from:** {prose(self.base.branch)} at {self.base.commit[:12]}",
        ]
        seen = self.rehearsal or Rehearsal()
        if seen.checks:
            parts.append(f"**Checks, when the plan was tried:** {prose(seen.checks)}")
        if self.tests_pass_before:
            parts.append("**New tests** are meant to pass before the change too.")
        for heading, rows in (
            ("Failed before, passed after", seen.fixed),
            ("Assumptions", self.assumptions),
            ("Removes or skips tests", self.drops_tests),
        ):
            if rows:
                parts += [f"**{heading}:**", "\n".join(f"- {prose(row)}" for row in rows)]
        return "\n\n".join(parts)

    def _configuration(self) -> list[str]:
        written = (FileDiff(path, "", "\n".join(self.code_for(path)), "") for path in self.paths)
        return [
            f.path for f in written if f.path not in self.keeps_configuration and changes_configuration(f)
        ]

    def _files(self) -> list[str]:
        marks = {"create": " (new)", "delete": " (deleted)"}
        marked = {
            file.path: marks[file.change]
            for task in self.tasks
            for file in task.files
            if file.change in marks
        }
        return [path + marked.get(path, "") for path in self.paths]


def _as_many_as_fit(items: Sequence[str], room: int, between: str = ", ") -> str:
    shown = [clipped(item, room) for item in items]
    while len(between.join(shown)) > room:
        shown.pop()
    more = len(items) - len(shown)
    return between.join(shown) + (f" and {more} more in the plan" if more else "")
