"""What a person approves before any code is written."""

from typing import Literal

from pydantic import BaseModel

from agents.records import Card, Record
from agents.workshop import Base


class PlannedFile(BaseModel, frozen=True):
    path: str
    change: Literal["create", "modify", "delete"]


class Step(BaseModel, frozen=True):
    text: str
    code: str
    command: str
    expect: Literal["pass", "fail", "nothing to run"]
    output: str


class PlannedTask(BaseModel, frozen=True):
    title: str
    files: tuple[PlannedFile, ...]
    steps: tuple[Step, ...]
    commit: str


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
    drops_tests: tuple[str, ...] = ()
    """The names of tests that it deletes, skips or empties."""
    tests_pass_before: bool = False
    """Whether its new tests are meant to pass on the base commit too, as for a refactoring."""
    spent_usd: float = 0

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(file.path for task in self.tasks for file in task.files))

    def card(self) -> Card:
        return Card(self.goal)

    def document(self) -> str:
        """The whole plan, in Markdown."""
        return self.goal
