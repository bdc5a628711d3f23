"""Reads the branch with no memory of how it was written."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.review.asked import asked_of
from agents.review.findings import Finding, Review
from agents.review.pull import Pull
from agents.review.reading import Proposal, SubmitReview, review
from agents.ship.branch import Branch
from agents.ship.plan import Plan
from agents.ship.task import Feedback


class Reviewer(Agent[Plan | Feedback | Pull, Review | Finding]):
    name = "reviewer"
    group = "review"
    title = "Review"
    produces = (Review, Finding)
    tier = "standard"
    reply = SubmitReview

    def run(self, subject: Plan | Feedback | Pull, ctx: Context) -> Sequence[Review | Finding]:
        if isinstance(subject, Pull):
            repository = ctx.repository(subject.repository)
            intent = "\n\n".join([subject.title, asked_of(subject, ctx), subject.description])
            proposal = Proposal(subject.head, repository.diff(subject.base.commit, subject.head), intent)
            with repository.bench(subject.base, subject.head, read_only=True) as bench:
                return review(proposal, bench, ctx)
        branch = Branch.so_far(ctx)
        if not (diff := branch.diff()):
            return [Review(commit=branch.head, summary="The branch changes nothing.", blockers=0, nits=0)]
        with branch.repository.bench(branch.plan.base, branch.head, read_only=True) as bench:
            return review(Proposal(branch.head, diff, _intent(branch, subject)), bench, ctx)


def _intent(branch: Branch, subject: Plan | Feedback) -> str:
    asked = subject.points if isinstance(subject, Feedback) else ()
    parts = [
        f"Task: {branch.task.title}",
        f"Goal of the approved plan: {branch.plan.goal}",
        *(f"Asked for since, on the pull request: {point}" for point in asked),
        branch.task.description,
    ]
    return "\n\n".join(filter(None, parts))


reviewer = Reviewer()
