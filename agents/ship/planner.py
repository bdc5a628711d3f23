"""Studies the repository, and comes back with a plan that has been seen to work, or with its questions."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Never

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.code.weakening import keeps_configuration
from agents.records import Ask, Record
from agents.records.plan import Instruction, Plan, PlannedTask
from agents.records.recipe import Untested
from agents.repositories import installs
from agents.repositories.branch import Branch, base_to_plan_from, repository_of, task_of
from agents.repositories.material import house_rules, notes, ticket
from agents.ship.clarifier import Understanding
from agents.ship.edit_tools import trial_tools
from agents.ship.orientation import orientation
from agents.ship.plan_checks import faults
from agents.ship.rehearsal import rehearsed
from agents.ship.working_copy import WorkingCopy
from agents.text import clipped
from agents.text.markdown import fenced
from agents.tools import Finished, Misuse, Progress, Question, Tool, tool

FAULTS_SHOWN = 25
QUESTIONS_ASKED = 5
WORKFLOWS = (
    "It edits .github/workflows. GitHub refuses that push unless the token has the `workflow` scope, or "
    "write access to Workflows if it is fine-grained."
)


class AskPeople(BaseModel):
    """Stop until a person has answered. End each question with your best guess, if you have one."""

    questions: list[str]


class DraftTask(BaseModel, use_attribute_docstrings=True):
    title: str
    steps: list[Instruction]
    commit: str
    """The commit's subject, as type(scope): subject."""
    untested: str = ""
    """Only if no test could fail first for its code: the reason."""


class SubmitPlan(BaseModel, use_attribute_docstrings=True):
    """Try the plan on a fresh checkout, and hand it in if it works."""

    goal: str
    """One sentence: what will be true afterwards."""
    architecture: str
    """A sentence or two on the cause and the approach."""
    stack: str
    """The language and test runner."""
    tasks: list[DraftTask]
    assumptions: list[str] = []
    """What the ticket leaves open, and you have settled."""
    drops_tests: list[str] = []
    """Each existing test function that it deletes, renames, skips or empties."""
    tests_pass_before: bool = False
    """True only if behaviour is not meant to change."""


@dataclass
class Study(Progress):
    """The tools and state for making one plan."""

    branch: Branch
    """The branch as it would begin, with an empty plan."""
    checkout: WorkingCopy
    remarks: Sequence[str]

    def tools(self) -> list[Tool[Plan]]:
        return [
            *trial_tools(self.checkout),
            tool("ask", AskPeople, _ask),
            tool("submit_plan", SubmitPlan, self._submit),
        ]

    def save(self) -> str:
        return self.checkout.save()

    def restore(self, saved: str) -> None:
        self.checkout.restore(saved)

    def _submit(self, call: SubmitPlan) -> Finished[Plan]:
        repository, base = self.branch.repository, self.branch.base
        tasks = [PlannedTask(files=(), **task.model_dump()) for task in call.tasks]
        plan = Plan.model_validate(call.model_dump() | {"base": base, "tasks": tasks})
        try:
            if found := faults(plan, repository):
                raise Misuse("\n".join(f"- {fault}" for fault in found[:FAULTS_SHOWN]))
            plan = rehearsed(replace(self.branch, plan=plan))
        except Misuse as fault:
            raise Misuse(f"Nobody has seen this plan yet. Mend it, and submit it whole:\n{fault}") from None
        before = repository.read_all(base.commit, plan.paths)
        kept = (
            path for path in plan.paths if keeps_configuration(path, before[path] or "", plan.code_for(path))
        )
        edits_workflows = any(path.startswith(".github/workflows/") for path in plan.paths)
        noted = {"keeps_configuration": tuple(kept), "warnings": (WORKFLOWS,) * edits_workflows}
        return Finished(plan.model_copy(update=noted))


class Planner(Agent[Record, Plan]):
    name = "planner"
    group = "ship"
    title = "Plan"
    produces = (Plan,)
    tier = "deep"
    reply = SubmitPlan

    def run(self, subject: Record, ctx: Context) -> Sequence[Plan] | Ask:
        task, base = task_of(ctx), base_to_plan_from(ctx)
        repository = repository_of(ctx)
        empty = Plan(base=base, goal="", architecture="", stack="", tasks=())
        allowed = frozenset(installs.allowed_by(ctx.step.remarks))
        branch = Branch(task, empty, repository, (), base.commit, allowed)
        with closing(WorkingCopy(branch)) as checkout:
            study = Study(branch, checkout, notes(installs.other_than_approvals(ctx.step.remarks)))
            material = {
                **ticket(task),
                **house_rules(repository, base),
                **orientation(repository.files(base.commit), f"{task.title}\n{task.description}", checkout),
                **_history(ctx),
                "untested": bool(ctx.step.so_far(Untested)),
            }
            try:
                plan = ctx.converse(study.tools(), study, commit=base.commit, **material)
            except (Question, installs.NeedsApproval) as question:
                return Ask(question=str(question))
        return [plan.model_copy(update={"replies_read": len(ctx.steering()), "spent_usd": ctx.run.spent_usd})]


def _history(ctx: Context) -> dict[str, object]:
    told = [remark for saved in ctx.step.so_far(Understanding) for remark in saved.record.remarks]
    plans = ctx.step.so_far(Plan) or ctx.run.rejected(Plan)
    return {"notes": notes(told), "replaced": fenced(plans[-1].record.markdown(str)) if plans else ""}


def _ask(call: AskPeople) -> Never:
    rows = [clipped(question, 530) for question in call.questions if question.strip()]
    if not 0 < len(rows) <= QUESTIONS_ASKED:
        raise Misuse(f"Ask between 1 and {QUESTIONS_ASKED} questions: those on which the most depends.")
    asked = "\n".join(f"{n}. {row}" for n, row in enumerate(rows, 1)) if rows[1:] else rows[0]
    # Such words would get an Install button, with none of the diff that a person is to see first.
    if installs.approval_of(asked):
        raise Misuse("Put the dependency in the plan. A person is then asked about installing it.")
    raise Question(asked)


planner = Planner()
