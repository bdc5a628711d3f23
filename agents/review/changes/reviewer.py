"""Reads a branch or a pull request with no memory of how it was written."""

from collections.abc import Sequence
from dataclasses import replace

from agents.base import Agent, Context
from agents.records.findings import Finding, Review
from agents.records.pull import Pull
from agents.reports.linked_ticket import ticket_words
from agents.repositories.change import Subject, proposed_change, read_only_checkout
from agents.review.changes.review_loop import SubmitReview, review


class Reviewer(Agent[Subject, Review | Finding]):
    name = "reviewer"
    group = "review"
    title = "Review"
    produces = (Review, Finding)
    tier = "standard"
    reply = SubmitReview

    def run(self, subject: Subject, ctx: Context) -> Sequence[Review | Finding]:
        proposal = proposed_change(subject, ctx)
        if not proposal.diff:
            return [Review(commit=proposal.commit, summary="The branch changes nothing.", blockers=0, nits=0)]
        if isinstance(subject, Pull):
            proposal = replace(proposal, asked=ticket_words(subject, ctx))
        with read_only_checkout(subject, proposal, ctx) as checkout:
            return review(proposal, checkout, ctx)


reviewer = Reviewer()
