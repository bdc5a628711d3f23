"""Runs set-up and the base commit's checks before any model is paid, and fixes the commit to plan from."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.code.diffs import is_source
from agents.code.test_parsing import is_test_file
from agents.interfaces.recipes import Recipes
from agents.records.base_check import BaseCheck, Fault
from agents.records.task import Task
from agents.repositories.branch import latest_base, task_of
from agents.ship.base_report import BaseReport, check_base

UNUSABLE = "Until that is mended, no change can be tested."


class BaseChecker(Agent[Task, BaseCheck]):
    name = "base_checker"
    group = "ship"
    title = "Check the repository"
    produces = (BaseCheck,)

    def run(self, subject: Task, ctx: Context) -> Sequence[BaseCheck]:
        return [check_latest(ctx)]


def check_latest(ctx: Context) -> BaseCheck:
    recipes, base = ctx.use(Recipes), latest_base(ctx)
    repository = ctx.project.repository(task_of(ctx).repository)
    report = check_base(repository, base, afresh=ctx.step.afresh)
    tests = (path for path in repository.files(base.commit) if is_test_file(path) and is_source(path))
    # Configured checks that run no tests are the team's own choice.
    fault = _fault(report, expects_tests="checks" not in recipes.configured and any(tests))
    return BaseCheck(
        base=base,
        verdict=report.verdict,
        tests_run=report.tests_run,
        failing=len(report.failing),
        cause=report.cause,
        output=report.output if fault else "",
        fault=fault,
        warnings=(UNUSABLE,) if fault else (),
        recipe=recipes.approved.ref.id if recipes.approved else None,
    )


def _fault(report: BaseReport, expects_tests: bool) -> Fault | None:
    if report.setup_failure:
        return "machine" if report.unworkable else "setup"
    none_ran = report.verdict == "could not run" or (report.verdict == "no tests" and expects_tests)
    return "checks" if none_ran else None


base_checker = BaseChecker()
