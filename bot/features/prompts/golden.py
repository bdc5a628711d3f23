"""Tries one wording of a prompt on one golden case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from jinja2 import TemplateError
from pydantic import BaseModel

from agents.base import Context, Failure
from agents.model import Claude, GaveUp, LoopLimits, Meter
from agents.prompting.golden import Exercise, GoldenCase, Trial
from agents.prompting.template import Prompt
from agents.records import Ask, Record
from agents.records.commit import Commit
from agents.records.findings import Finding, Review
from agents.records.plan import Plan
from agents.records.task import Feedback, Task
from agents.text import clipped
from agents.tools import LimitReached, Progress, Tool
from bot.engine.routing import AnyAgent
from bot.features.prompts.golden_context import ExerciseContext, Forgetful
from bot.features.prompts.golden_repository import Laid, laid_out
from bot.features.prompts.versions import as_packaged
from bot.settings import Settings


class Made(BaseModel, frozen=True):
    """What an exercise's expectations are held against: the agent's records by kind, or its question."""

    review: list[Review]
    finding: list[Finding]
    plan: list[Plan]
    commit: list[Commit]
    question: list[str]


def form_of(agent: AnyAgent, case: GoldenCase) -> type[BaseModel]:
    """That of the reply which the case's expectations speak of."""
    return Made if case.exercise else agent.reply


def faults_of(agent: AnyAgent, case: GoldenCase) -> tuple[str, ...]:
    """Why the case could say nothing of any wording. It takes no model to tell."""
    if case.exercise:
        fault = _unsuited(agent, case.exercise)
    elif agent.name in _JOBS:
        fault = f"{agent.name} works with tools, so its case needs an exercise."
    else:
        try:
            as_packaged(agent).prompt.render(case.material)
            fault = None
        except TemplateError as error:
            fault = f"its material does not fill the prompt in: {error}."
    return (f"“{case.name}”: {fault}",) if fault else case.faults(form_of(agent, case))


def _unsuited(agent: AnyAgent, exercise: Exercise) -> str | None:
    if not (job := _JOBS.get(agent.name)):
        return f"{agent.name} takes no exercise. Give its case the prompt's material."
    if job is _review and all(exercise.files.get(path) == text for path, text in exercise.change.items()):
        return "The reviewer's exercise needs a change."
    if job is _implement and bool(exercise.plan) == bool(exercise.blockers):
        return "The implementer's exercise needs either a plan or blockers."
    return None


@dataclass(frozen=True)
class Done:
    """What an agent made of an exercise."""

    records: Sequence[Record] = ()
    question: str | None = None
    gave_up: str | None = None
    """Why it did not finish."""
    failed_checks: tuple[str, ...] = ()

    @property
    def reply(self) -> Made:
        kinds = {kind: [one for one in self.records if one.kind == kind] for kind in Made.model_fields}
        return Made.model_validate(kinds | {"question": [self.question] if self.question else []})


@dataclass(frozen=True)
class Examiner:
    settings: Settings
    claude: Claude
    meter: Meter
    alive: Callable[[], bool] = lambda: True
    """Once it is false, an exercise ends with Failure."""

    def try_out(self, agent: AnyAgent, prompt: Prompt, case: GoldenCase) -> Trial:
        """A call or a sandbox that fails raises Failure, as it says nothing of the prompt."""
        assert agent.tier
        if not case.exercise:
            reply = self.claude.ask(agent.tier, prompt, case.material, agent.reply, self.meter)
            return Trial(case=case.name, misses=case.misses(reply))
        done = self.work(agent, prompt, case.exercise)
        misses = (done.gave_up,) if done.gave_up else (*case.misses(done.reply), *done.failed_checks)
        return Trial(case=case.name, misses=misses)

    def work(self, agent: AnyAgent, prompt: Prompt, exercise: Exercise) -> Done:
        """Runs the agent's own code, with its tools, in the sandbox."""
        if fault := _unsuited(agent, exercise):
            raise Failure(fault)
        assert agent.tier
        job = _JOBS[agent.name]
        tier, checkpoint, limits = agent.tier, Forgetful(self.alive), self.settings.config.limits
        # How long the API takes says nothing of a prompt. The turns and the meter bound the work.
        loop = LoopLimits(limits.turns, math.inf, limits.repeats)

        def run_loop(
            material: dict[str, object], tools: Sequence[Tool[Any]], progress: Progress | None
        ) -> Any:
            return self.claude.converse(tier, prompt, material, tools, self.meter, checkpoint, loop, progress)

        title, _, description = exercise.task.strip().partition("\n")
        task = Task(title=title, description=description.strip(), repository="project", branch="work")
        with laid_out(exercise, self.settings, self.alive) as laid:
            try:
                return job(agent, exercise, laid, ExerciseContext(task, laid.repository, run_loop))
            except (GaveUp, LimitReached) as cause:
                return Done(gave_up=f"it finishes ({clipped(str(cause), 300)})")


def _review(agent: AnyAgent, exercise: Exercise, laid: Laid, ctx: ExerciseContext) -> Done:
    plan, commits = _branch(exercise, laid, ctx.subject.title)
    records = agent.run(plan, cast("Context", replace(ctx, made=[plan, *commits])))
    assert not isinstance(records, Ask)
    return Done(records)


def _plan(agent: AnyAgent, exercise: Exercise, laid: Laid, ctx: ExerciseContext) -> Done:
    result = agent.run(ctx.subject, cast("Context", ctx))
    return Done(question=result.question) if isinstance(result, Ask) else Done(result)


def _implement(agent: AnyAgent, exercise: Exercise, laid: Laid, ctx: ExerciseContext) -> Done:
    plan, earlier = _branch(exercise, laid, exercise.task.strip())
    subject = plan if exercise.plan else Feedback(url="", points=exercise.blockers, seen=())
    records = agent.run(subject, cast("Context", replace(ctx, made=[plan, *earlier], task=exercise.plan)))
    assert not isinstance(records, Ask)
    changes = [*laid.changes, *(record.change for record in records if isinstance(record, Commit))]
    with laid.repository.checkout(laid.base, laid.repository.build(laid.base, changes)) as bench:
        return Done(
            records, failed_checks=tuple(c.that for c in exercise.afterwards if bench.run(c.run).code)
        )


def _branch(exercise: Exercise, laid: Laid, goal: str) -> tuple[Plan, list[Commit]]:
    plan = Plan(
        base=laid.base,
        goal=goal,
        architecture="As the task sets out.",
        stack="What the repository already uses.",
        tasks=(exercise.plan,) if exercise.plan else (),
    )
    return plan, [Commit(change=change, files=tuple(exercise.change), tested="") for change in laid.changes]


_JOBS = {"reviewer": _review, "test_reviewer": _review, "planner": _plan, "implementer": _implement}
