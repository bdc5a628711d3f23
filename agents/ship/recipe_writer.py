"""Works out how to run a repository's tests, if the usual way has failed.

Its trial set-ups reach the package indexes, so it is shown nothing of the task, nor the thread's replies.
"""

from collections.abc import Sequence

from agents.base import Agent, Context, Failure, NothingToDo, Remark, Stopped, Unavailable
from agents.code.diffs import Base
from agents.interfaces.recipes import Recipes
from agents.interfaces.repository import Repository
from agents.records.base_check import BaseCheck
from agents.records.recipe import Recipe, RecipeFields, Untested
from agents.records.task import Task
from agents.repositories.material import notes, quoted
from agents.repositories.read_tools import read_tools
from agents.ship.base_checker import check_latest
from agents.ship.clarifier import Understanding
from agents.ship.recipe_tools import RecipeSearch, SubmitRecipe
from agents.text import clipped
from agents.text.markdown import fenced
from agents.tools import LimitReached

WITHOUT_TESTS = "Plan without tests"
"""The note with which a person sends this step on, with no recipe."""
UNTESTED = "No test will show that the change works, and its pull request will say so."
FILES_SHOWN = 150


class RecipeWriter(Agent[Task, BaseCheck | Recipe | Untested]):
    name = "recipe_writer"
    group = "ship"
    title = "Test set-up"
    produces = (BaseCheck, Recipe, Untested)
    tier = "standard"
    reply = SubmitRecipe
    optional = True
    seldom_needed = True
    most_turns = 15
    steerable = False

    def run(self, subject: Task, ctx: Context) -> Sequence[BaseCheck | Recipe | Untested]:
        first = next((saved.record for saved in ctx.step.so_far(BaseCheck)), None)
        # A task that an earlier release has taken past this step goes on as it was begun.
        if (first and not first.fault) or ctx.step.so_far(Understanding):
            raise NothingToDo
        if first and any(map(_waives_tests, ctx.step.remarks[-1:])):
            return [Untested(without_setup=first.fault != "checks", warnings=(UNTESTED,))]
        # Before a Retry, the repository, the machine or the configuration may have been mended.
        check = first if first and not ctx.step.afresh else check_latest(ctx)
        if first and (first.base, first.cause) == (check.base, check.cause):
            check = first  # Other timings in the output would start a paused conversation anew.
        news = [] if check is first else [check]
        if not check.fault:
            return news
        if check.fault == "machine" or check.fault in ctx.use(Recipes).configured:
            raise Failure(check.advice())
        try:
            return [*news, _search(subject.repository, check, ctx)]
        except (Unavailable, Stopped):
            raise
        except (Failure, LimitReached) as stop:
            raise type(stop)(check.advice(str(stop))) from None


def _waives_tests(remark: Remark) -> bool:
    return remark.text.strip(" .").casefold() == WITHOUT_TESTS.casefold()


def _search(name: str, check: BaseCheck, ctx: Context) -> Recipe:
    recipes, base = ctx.use(Recipes), check.base
    usual = recipes.trying(RecipeFields())
    files = usual.files(base.commit)
    rejected = [saved.record.fields for saved in ctx.run.rejected(Recipe)]
    earlier = [*(one.fields for one in ctx.step.last_made(Recipe)), *rejected]
    nearest = sorted(sorted(files, key=lambda path: (path.count("/"), path))[:FILES_SHOWN])
    with usual.checkout(base, base.commit, read_only=True) as checkout:
        return ctx.converse(
            [*read_tools(checkout), *RecipeSearch(name, recipes, base, rejected).tools()],
            commit=base.commit,
            files=fenced("\n".join(nearest)),
            unlisted=len(files) - len(nearest),
            setup=quoted("\n".join(_setup_of(usual, base)) or "(none)", 4000),
            checks=quoted("\n".join(one.line for one in usual.checks(base)) or "(none)", 2000),
            configured=sorted(recipes.configured),
            approved=fenced(recipes.approved.record.fields.text) if recipes.approved else "",
            failure=quoted(f"{check.cause}\n{check.output}".strip(), 8000),
            sent_back=[fenced(fields.text) for fields in earlier],
            notes=notes(remark for remark in ctx.step.remarks if not _waives_tests(remark)),
        )


def _setup_of(repository: Repository, base: Base) -> list[str]:
    try:
        return [clipped(line, 240) for line in repository.setup(base)]
    except (Unavailable, Stopped):
        raise
    except Failure as failure:
        return [f"# It could not be worked out: {failure}"]


recipe_writer = RecipeWriter()
