"""Gives a task's agents its repository's recipes, and finds the step at which a rejected one has left it."""

from functools import partial
from typing import NamedTuple

from agents.records.base_check import BaseCheck
from agents.repositories.branch import task_of
from bot.engine.context import StepContext
from bot.engine.run import Run
from bot.engine.walk import unmet_prerequisite, upcoming
from bot.integrations.recipes import SourceRecipes
from bot.store.tables import RecordRow, StepRow


class RejectedRecipe(NamedTuple):
    row: RecordRow
    step: StepRow
    advice: str
    """Why the tests don't run, and what to configure. Any output follows a blank line."""


def recipes_for(ctx: StepContext) -> SourceRecipes:
    name, integrations = task_of(ctx).repository, ctx.integrations
    return SourceRecipes(
        integrations.source(name), integrations.recipe(name), partial(integrations.repository_as, name)
    )


def rejected_recipe(run: Run) -> RejectedRecipe | None:
    """Return the rejected recipe that keeps the task from being planned, if one does."""
    for step in run.steps(run.first_leg) if upcoming(run, run.first_leg) else ():
        if (row := unmet_prerequisite(run, step)) and row.state == "rejected":
            checks = (run.read(one) for one in run.records.values() if one.state != "retired")
            *_, check = (one for one in checks if isinstance(one, BaseCheck))
            return RejectedRecipe(row, step, check.advice())
    return None
