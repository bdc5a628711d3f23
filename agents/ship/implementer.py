"""Makes one commit: a task of the approved plan, by code unless a step goes otherwise, or a model's fix."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from agents.base import Agent, Context, NothingToDo
from agents.records import Ask, Card
from agents.records.commit import Commit, NoCommit
from agents.records.plan import Plan
from agents.records.task import Feedback
from agents.repositories import installs
from agents.repositories.branch import Branch
from agents.repositories.material import house_rules, quoted, ticket
from agents.ship import conflicts
from agents.ship.commit_work import Finish, Work
from agents.ship.working_copy import WorkingCopy
from agents.text.markdown import fenced


class Implementer(Agent[Plan | Feedback, Commit | NoCommit]):
    name = "implementer"
    group = "ship"
    title = "Implement"
    produces = (Commit, NoCommit)
    tier = "standard"
    reply = Finish

    def run(self, subject: Plan | Feedback, ctx: Context) -> Sequence[Commit | NoCommit] | Ask:
        branch = Branch.so_far(ctx)
        branch = replace(branch, allowed=branch.allowed | installs.allowed_by(ctx.step.remarks))
        blockers = () if ctx.step.task else conflicts.as_blockers(branch) or _blockers(subject, ctx)
        if not (ctx.step.task or blockers):
            raise NothingToDo
        with closing(WorkingCopy(branch)) as checkout:
            work = Work(branch, checkout, ctx.step.task, installs.other_than_approvals(ctx.step.remarks))
            try:
                commit: Commit | NoCommit | None = work.by_code()
                # Only a model can act on a reply that came after the plan.
                if not commit or ctx.steering()[branch.plan.replies_read :]:
                    commit = ctx.converse(work.tools(), work, **_material(work, blockers))
            except installs.NeedsApproval as question:
                return Ask(question=str(question))
        return [commit]


def _material(work: Work, blockers: Sequence[str]) -> dict[str, object]:
    branch, plan = work.branch, work.branch.plan
    outline = "\n".join(f"Task {n}: {task.title}" for n, task in enumerate(plan.tasks, 1))
    return {
        **ticket(branch.task),
        **house_rules(branch.repository, branch.base),
        "commit": branch.head,
        "plan": fenced(f"{plan.overview(str)}\n\n{outline}"),
        "task": work.task and fenced(work.task.markdown(plan.tasks.index(work.task) + 1, str)),
        "blockers": [quoted(text, 6000) for text in blockers],
    }


def _blockers(subject: Plan | Feedback, ctx: Context) -> Sequence[str]:
    if ctx.step.blockers:
        return [_in_words(saved.record.card()) for saved in ctx.step.blockers]
    # A round whose blockers have all been rejected must not start on the feedback a second time.
    answered = any(
        ref.hash == subject.hash for saved in ctx.step.so_far(Commit) for ref in saved.record.built_on
    )
    return subject.points if isinstance(subject, Feedback) and not answered else ()


def _in_words(card: Card) -> str:
    facts = (f"{label}: {value}" for label, value in card.facts)
    return "\n".join(filter(None, (", ".join(card.labels), card.text, *card.points, *facts, card.code)))


implementer = Implementer()
