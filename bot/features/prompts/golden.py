"""Runs one version of a prompt on one golden case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError
from pydantic import BaseModel

from agents.base import Failure
from agents.model import Claude, GaveUp, LoopLimits, Meter
from agents.prompting.golden import Exercise, GoldenCase, Trial
from agents.prompting.template import Prompt
from agents.records.task import Task
from agents.text import clipped
from agents.tools import LimitReached, Progress, Tool
from bot.features.prompts.exercise_repository import exercise_repository
from bot.features.prompts.exercises import (
    JOBS,
    ExerciseContext,
    ExerciseResult,
    Made,
    NoCheckpoint,
    why_unsuited,
)
from bot.features.prompts.versions import as_packaged
from bot.routing import AnyAgent
from bot.settings import Settings


def form_of(agent: AnyAgent, case: GoldenCase) -> type[BaseModel]:
    """Return the type of the reply that the case's expectations are checked against."""
    return Made if case.exercise else agent.reply


def faults_of(agent: AnyAgent, case: GoldenCase) -> tuple[str, ...]:
    """Return the faults that make the case useless for any version, without calling a model."""
    if case.exercise:
        fault = why_unsuited(agent, case.exercise)
    elif agent.name in JOBS:
        fault = f"{agent.name} works with tools, so its case needs an exercise."
    else:
        try:
            as_packaged(agent).prompt.render(case.material)
            fault = None
        except TemplateError as error:
            fault = f"its material does not fill the prompt in: {error}."
    return (f"“{case.name}”: {fault}",) if fault else case.faults(form_of(agent, case))


@dataclass(frozen=True)
class CaseRunner:
    settings: Settings
    claude: Claude
    meter: Meter
    alive: Callable[[], bool] = lambda: True
    """Once it is false, an exercise ends with Failure."""

    def try_out(self, agent: AnyAgent, prompt: Prompt, case: GoldenCase) -> Trial:
        """Run the case. A failed call or sandbox raises Failure, as it says nothing of the prompt."""
        assert agent.tier
        if not case.exercise:
            reply = self.claude.ask(agent.tier, prompt, case.material, agent.reply, self.meter)
            return Trial(case=case.name, misses=case.misses(reply))
        result = self.work(agent, prompt, case.exercise)
        misses = (result.gave_up,) if result.gave_up else (*case.misses(result.reply), *result.failed_checks)
        return Trial(case=case.name, misses=misses)

    def work(self, agent: AnyAgent, prompt: Prompt, exercise: Exercise) -> ExerciseResult:
        """Run the agent's own code, with its tools, in the sandbox."""
        if fault := why_unsuited(agent, exercise):
            raise Failure(fault)
        assert agent.tier
        job = JOBS[agent.name]
        tier, checkpoint, limits = agent.tier, NoCheckpoint(self.alive), self.settings.config.limits
        # How long the API takes says nothing of a prompt. The turns and the meter bound the work.
        loop = LoopLimits(limits.turns, math.inf, limits.repeats)

        def run_loop(
            material: dict[str, object], tools: Sequence[Tool[Any]], progress: Progress | None
        ) -> Any:
            return self.claude.converse(tier, prompt, material, tools, self.meter, checkpoint, loop, progress)

        title, _, description = exercise.task.strip().partition("\n")
        task = Task(title=title, description=description.strip(), repository="project", branch="work")
        with exercise_repository(exercise, self.settings, self.alive) as prepared:
            try:
                return job(agent, exercise, prepared, ExerciseContext(task, prepared.repository, run_loop))
            except (GaveUp, LimitReached) as cause:
                return ExerciseResult(gave_up=f"it finishes ({clipped(str(cause), 300)})")
