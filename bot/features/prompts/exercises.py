"""Runs an agent that has tools on an exercise: a golden case with a small repository, and no run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

from pydantic import BaseModel

from agents.base import Context, Draft, Remark
from agents.code.diffs import Change
from agents.interfaces.recipes import Recipes
from agents.interfaces.repository import Repository
from agents.prompting.golden import Exercise
from agents.records import Ask, Record, Ref, Saved
from agents.records.commit import Commit
from agents.records.findings import Finding, Review
from agents.records.merge import Merge
from agents.records.plan import Plan, PlannedTask, Rehearsal
from agents.records.recipe import Recipe
from agents.records.task import Feedback, Task
from agents.tools import Progress, Tool
from bot.features.prompts.exercise_repository import COMMIT_TIME, ExerciseRepository
from bot.routing import AnyAgent

Converse = Callable[[dict[str, object], Sequence[Tool[Any]], Progress | None], Any]
SOURCE = Ref(id="EXERCISE", hash="")
"""Stands for the record that started a real step's route."""


@dataclass(frozen=True)
class NoCheckpoint:
    """A Checkpoint that keeps nothing: no trial carries on from another."""

    wanted: Callable[[], bool]

    def load(self, key: str) -> None:
        return None

    def save(self, key: str, body: str) -> None:
        pass

    def discard(self, key: str) -> None:
        pass

    def steering(self) -> Sequence[str]:
        return ()

    def alive(self) -> bool:
        return self.wanted()


@dataclass(frozen=True)
class ExerciseContext:
    """The part of `Context` that these agents use. It serves as its own step, run and project."""

    subject: Task
    only_repository: Repository
    run_loop: Converse
    made: Sequence[Record] = ()
    task: PlannedTask | None = None
    blockers: Sequence[Saved[Record]] = ()
    remarks: Sequence[Remark] = ()
    spent_usd: float = 0
    afresh: bool = False
    source: Ref = SOURCE
    interfaces: Mapping[object, object] = field(default_factory=dict)

    @property
    def step(self) -> Self:
        return self

    run = project = step

    def so_far(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [
            Saved(Ref(id=record.prefix, hash=record.hash), record)
            for record in self.made
            if isinstance(record, kind)
        ]

    def rejected(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return ()

    def last_made(self, kind: type[Draft]) -> Sequence[Draft]:
        return ()

    def repository(self, name: str) -> Repository:
        return self.only_repository

    def use(self, interface: object) -> object:
        return self.interfaces[interface]

    def converse(
        self, tools: Sequence[Tool[Any]], progress: Progress | None = None, **material: object
    ) -> Any:
        return self.run_loop(material, tools, progress)

    def steering(self) -> Sequence[str]:
        return ()


class Made(BaseModel, frozen=True):
    """What an exercise's expectations are checked against: the agent's records by kind, or its question."""

    review: list[Review]
    finding: list[Finding]
    plan: list[Plan]
    commit: list[Commit]
    recipe: list[Recipe]
    question: list[str]


@dataclass(frozen=True)
class ExerciseResult:
    """What an agent made of an exercise."""

    records: Sequence[Record] = ()
    question: str | None = None
    gave_up: str | None = None
    """Why it did not finish."""
    failed_checks: tuple[str, ...] = ()

    @property
    def reply(self) -> Made:
        kinds = {
            kind: [record for record in self.records if record.kind == kind] for kind in Made.model_fields
        }
        return Made.model_validate(kinds | {"question": [self.question] if self.question else []})


def why_unsuited(agent: AnyAgent, exercise: Exercise) -> str | None:
    if not (job := JOBS.get(agent.name)):
        return f"{agent.name} takes no exercise. Give its case the prompt's material."
    if job is _review and all(exercise.files.get(path) == text for path, text in exercise.change.items()):
        return "The reviewer's exercise needs a change."
    if job is _implement and sum(map(bool, (exercise.plan, exercise.blockers, exercise.meanwhile))) != 1:
        return "The implementer's exercise needs either a plan or blockers, or `meanwhile` for a conflict."
    if exercise.meanwhile and not (job is _implement and exercise.change):
        return "`meanwhile` is for the implementer's exercise, and needs a change to conflict with."
    return None


def _review(
    agent: AnyAgent, exercise: Exercise, prepared: ExerciseRepository, ctx: ExerciseContext
) -> ExerciseResult:
    plan, commits = _branch(exercise, prepared, ctx.subject.title)
    records = agent.run(plan, cast("Context", replace(ctx, made=[plan, *commits])))
    assert not isinstance(records, Ask)
    return ExerciseResult(records)


def _plan(
    agent: AnyAgent, exercise: Exercise, prepared: ExerciseRepository, ctx: ExerciseContext
) -> ExerciseResult:
    result = agent.run(ctx.subject, cast("Context", ctx))
    return ExerciseResult(question=result.question) if isinstance(result, Ask) else ExerciseResult(result)


def _write_recipe(
    agent: AnyAgent, exercise: Exercise, prepared: ExerciseRepository, ctx: ExerciseContext
) -> ExerciseResult:
    return _plan(agent, exercise, prepared, replace(ctx, interfaces={Recipes: prepared.recipes}))


def _implement(
    agent: AnyAgent, exercise: Exercise, prepared: ExerciseRepository, ctx: ExerciseContext
) -> ExerciseResult:
    plan, earlier = _branch(exercise, prepared, exercise.task.strip())
    if merge := prepared.merge:
        change = Change(message="Merge main", patch=merge.patch, at=COMMIT_TIME, merges=merge.base)
        earlier.append(Merge(change=change, files=(), conflicts=merge.conflicts, built_on=(SOURCE,)))
    subject = plan if exercise.plan else Feedback(url="", points=exercise.blockers, seen=())
    records = agent.run(subject, cast("Context", replace(ctx, made=[plan, *earlier], task=exercise.plan)))
    assert not isinstance(records, Ask)
    changes = [*prepared.changes, *(record.change for record in records if isinstance(record, Commit))]
    with prepared.repository.checkout(
        prepared.base, prepared.repository.build(prepared.base, changes)
    ) as checkout:
        failed = tuple(check.that for check in exercise.afterwards if checkout.run(check.run).code)
    return ExerciseResult(records, failed_checks=failed)


def _branch(exercise: Exercise, prepared: ExerciseRepository, goal: str) -> tuple[Plan, list[Commit]]:
    """Return the plan and the commits that earlier steps of a `/ship` would have made."""
    plan = Plan(
        base=prepared.base,
        goal=goal,
        architecture="As the task sets out.",
        stack="What the repository already uses.",
        tasks=(exercise.plan,) if exercise.plan else (),
        rehearsal=Rehearsal(),
    )
    return plan, [
        Commit(change=change, files=tuple(exercise.change), tested="") for change in prepared.changes
    ]


JOBS = {
    "reviewer": _review,
    "test_reviewer": _review,
    "planner": _plan,
    "implementer": _implement,
    "recipe_writer": _write_recipe,
}
"""How to run each agent that takes an exercise."""
