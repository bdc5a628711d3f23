"""Runs set-up and the base commit's checks before any model is paid, and fixes the commit to plan from."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.code.diffs import Base
from agents.code.test_parsing import is_test_file
from agents.interfaces.repository import Repository
from agents.records.base_check import BaseCheck, Fault
from agents.records.task import Task
from agents.repositories.branch import latest_base
from agents.ship.base_report import BaseReport, check_base

UNTESTED = "Until that is mended, nothing can show that a change works."


class BaseChecker(Agent[Task, BaseCheck]):
    name = "base_checker"
    group = "ship"
    title = "Check the repository"
    produces = (BaseCheck,)

    def run(self, subject: Task, ctx: Context) -> Sequence[BaseCheck]:
        base = latest_base(ctx)
        doubted = any(saved.record.base == base for saved in ctx.run.rejected(BaseCheck))
        return [checked(ctx.project.repository(subject.repository), base, afresh=doubted)]


def checked(repository: Repository, base: Base, *, afresh: bool) -> BaseCheck:
    report = check_base(repository, base, afresh=afresh)
    fault = _fault(report, repository, base)
    return BaseCheck(
        base=base,
        verdict=report.verdict,
        tests_run=report.tests_run,
        failing=len(report.failing),
        cause=report.cause,
        output=report.output if fault else "",
        fault=fault,
        warnings=(UNTESTED,) if fault else (),
    )


def _fault(report: BaseReport, repository: Repository, base: Base) -> Fault | None:
    if report.setup_failure:
        return "machine" if report.unworkable else "setup"
    if report.verdict == "no tests":
        has_tests = any(map(is_test_file, repository.files(base.commit)))
        return "checks" if has_tests else None
    return "checks" if report.verdict == "could not run" else None


base_checker = BaseChecker()
