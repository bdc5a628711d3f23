"""Whether a change meets its ticket. The replies are model-written."""

from dataclasses import replace

from agents.records.pull import Pull
from agents.repositories.change import proposed_change
from agents.review.changes.review_loop import review
from agents.review.changes.reviewer import Reviewer
from bot.routing import Routing
from evals.messages_api import Calls
from tests.agents.review.local_pull import CHANGE, FILES, LocalPull
from tests.support.repos import make_repo
from tests.support.settings import one_project


class Briefed(Reviewer):
    """Takes the ticket's words from the description, as this project has no tracker."""

    def run(self, subject, ctx):
        proposal = replace(proposed_change(subject, ctx), asked=subject.description)
        with ctx.project.repository("api").checkout(subject.base, subject.head, read_only=True) as bench:
            return review(proposal, bench, ctx)


def test_the_verdict_on_a_ticket_is_shown_and_silence_is_not_a_yes(start_team, claude, tmp_path):
    folder = make_repo(tmp_path / "api", FILES)
    said = {"meets": "partly", "meets_because": "Nothing waits between tries."}
    replies = iter([said, {}, said])
    claude.answer = lambda _: Calls(("submit_review", {"findings": [], "summary": "Sound.", **next(replies)}))
    engine = start_team(Routing({Pull: [Briefed()]}, gates={}), one_project(api=folder)).engine
    facts = [
        LocalPull(engine, folder).open(CHANGE, ticket).review("reviewer").card.facts
        for ticket in ("Try five times, with pauses.", "Try five times.", "")
    ]
    assert facts == [
        (("Meets its ticket", "Partly. Nothing waits between tries."),),
        (("Meets its ticket", "Unknown."),),
        (),
    ]
    assert ["<ticket>" in request.user for request in claude.requests] == [True, True, False]
