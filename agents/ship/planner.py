"""Reads the repository, and comes back with a plan or with the questions that stand in its way."""

import re
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.code.diffs import Base
from agents.code.weakening import keeps_configuration
from agents.interfaces.repository import Repository
from agents.records import Ask
from agents.records.plan import Plan, PlannedTask
from agents.records.task import Task
from agents.repositories import installs
from agents.repositories.material import house_rules, notes, ticket
from agents.repositories.read_tools import read_tools
from agents.ship.clarifier import Understanding
from agents.ship.plan_checks import faults
from agents.text import clipped
from agents.text.markdown import fenced
from agents.tools import Finished, Misuse, tool

FILES_SHOWN = 400
ADRS_SHOWN = 50
FAULTS_SHOWN = 25
QUESTIONS_ASKED = 5
WORKFLOWS = (
    "It edits .github/workflows. GitHub refuses that push unless the token has the `workflow` scope, or "
    "write access to Workflows if it is fine-grained."
)
ADR = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|decision-records)/.*\.(?:md|rst|adoc|txt)$|(?:^|/)adr-?\d+")


class Question(BaseModel, use_attribute_docstrings=True):
    question: str
    blocking: bool
    """Whether an answer could change which files or tests are needed."""
    assumption: str
    """The answer that you would go by if nobody gave one, as a sentence that makes sense alone."""


class SubmitPlan(BaseModel, use_attribute_docstrings=True):
    """Hand in your questions and the plan. If any question is blocking, give the questions alone."""

    questions: list[Question]
    """What the ticket, the notes and the repository leave open. Often there is nothing."""
    goal: str = ""
    """One sentence: what will be true afterwards."""
    architecture: str = ""
    """Two or three sentences on the approach, and why it suits this repository."""
    stack: str = ""
    """The language, libraries and test runner that the change uses."""
    tasks: list[PlannedTask] = []
    drops_tests: list[str] = []
    """The name of each existing test function that the plan deletes, renames, skips or empties."""
    tests_pass_before: bool = False
    """True only if behaviour is not meant to change, as in a refactoring or when only adding tests."""


class Planner(Agent[Task, Plan]):
    name = "planner"
    group = "ship"
    title = "Plan"
    produces = (Plan,)
    tier = "deep"
    reply = SubmitPlan

    def run(self, subject: Task, ctx: Context) -> Sequence[Plan] | Ask:
        repository = ctx.project.repository(subject.repository)
        base = repository.latest()
        submit = tool("submit_plan", SubmitPlan, partial(_submit, repository, base))
        with repository.checkout(base, base.commit, read_only=True) as checkout:
            result = ctx.converse(
                [*read_tools(checkout), submit],
                progress=None,
                commit=base.commit,
                **ticket(subject),
                **house_rules(repository, base),
                **_layout(repository.files(base.commit)),
                **_history(ctx),
            )
        return (
            result
            if isinstance(result, Ask)
            else [result.model_copy(update={"spent_usd": ctx.run.spent_usd})]
        )


def _layout(files: Sequence[str]) -> dict[str, object]:
    """List the repository's files for the prompt.

    Of a large one, those nearest the root say the most about the rest.
    """
    shown = sorted(sorted(files, key=lambda path: (path.count("/"), path))[:FILES_SHOWN])
    adrs = "\n".join(sorted(filter(ADR.search, files))[-ADRS_SHOWN:])
    return {
        "files": fenced("\n".join(shown)),
        "unlisted": len(files) - len(shown),
        "adrs": adrs and fenced(adrs),
    }


def _history(ctx: Context) -> dict[str, object]:
    told = [remark for saved in ctx.step.so_far(Understanding) for remark in saved.record.remarks]
    plans = ctx.step.so_far(Plan) or ctx.run.rejected(Plan)
    return {
        "notes": notes([*told, *ctx.step.remarks]),
        "replaced": fenced(plans[-1].record.markdown(str)) if plans else "",
    }


def _submit(repository: Repository, base: Base, call: SubmitPlan) -> Finished[Plan | Ask]:
    if any(not question.question.strip() for question in call.questions):
        raise Misuse("A question is empty. If you have none, give an empty list.")
    if blocking := [question for question in call.questions if question.blocking]:
        return Finished(_asking(blocking))
    plan = Plan(
        base=base,
        assumptions=tuple(question.assumption.strip() for question in call.questions),
        **call.model_dump(exclude={"questions"}),
    )
    found = faults(plan, repository)
    if not all(plan.assumptions):
        found.insert(0, "A question that is not blocking needs the assumption that you made.")
    if found:
        listed = "\n".join(f"- {fault}" for fault in found[:FAULTS_SHOWN])
        raise Misuse(
            f"Nobody has seen this plan yet. Mend these, and submit the whole of it again:\n{listed}"
        )
    edits_workflows = any(path.startswith(".github/workflows/") for path in plan.paths)
    noted = {
        "installs": installs.named_by(plan, repository),
        "keeps_configuration": tuple(
            path
            for path in plan.paths
            if keeps_configuration(path, repository.read(base.commit, path) or "", plan.code_for(path))
        ),
        "warnings": (WORKFLOWS,) * edits_workflows,
    }
    return Finished(plan.model_copy(update=noted))


def _asking(questions: Sequence[Question]) -> Ask:
    if len(questions) > QUESTIONS_ASKED:
        raise Misuse(f"Ask at most {QUESTIONS_ASKED} blocking questions: those on which the most depends.")
    rows = [
        clipped(q.question, 350)
        + (f" (My guess: {clipped(q.assumption, 180)})" if q.assumption.strip() else "")
        for q in questions
    ]
    return Ask(question="\n".join(f"{n}. {row}" for n, row in enumerate(rows, 1)) if rows[1:] else rows[0])


planner = Planner()
