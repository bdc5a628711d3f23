"""A pull request that edits the project's prompts."""

from dataclasses import replace

import pytest

from agents.records.pull import Pull
from agents.review.changes.reviewer import reviewer
from agents.review.prompts.prompt_regression import NOT_YET, UNASKED_PROMPTS, prompt_regression
from bot.features.prompts.polling import poll_prompts
from bot.features.prompts.status import status_of
from bot.features.prompts.versions import agents_with_prompts, path_of
from bot.routes import ROUTING
from tests.features.pulls.pull_requests import poll, review_runs, said
from tests.support.prompts import AGENT, PATH, worded

TERSE = {f"ai/{PATH}": worded("Be terse.")}


@pytest.fixture
def team_of(team_with):
    def team_of(*agents, **changes):
        routes = replace(ROUTING, routes={**ROUTING.routes, Pull: [(*agents, prompt_regression)]})
        return team_with({"prompts": "ai"}, routes=routes, **changes)

    return team_of


def source_after_merge(team, calc_hub, pull):
    calc_hub.merge(pull.number)
    poll(team)
    poll_prompts(team.engine)
    return next(one.source for one in status_of(team.engine, "C1").in_force if one.agent == AGENT)


def test_its_card_is_in_the_thread_and_the_comment_and_its_approval_lasts_to_the_merge(
    team_of, coder, calc_hub
):
    team = team_of(anthropic_api_key=None)
    pull = coder.opens(files={f"ai/{PATH}": worded("Be terse.\n" * 40)})
    poll(team)
    run = review_runs(team)[1]
    assert "To approve: PRM-001." in said(pull) and "this is the diff only" in said(pull)
    (file,) = [name for name in run.messages if name.startswith("file PRM-001")]
    assert "+Be terse." in str(run.messages["cards 1"].blocks)

    calc_hub.repo.private = False
    run.decide("PRM-001", "approved")
    assert "PRM-001 approved" in said(pull) and PATH not in said(pull) and "diff only" not in said(pull)
    coder.pushes(pull)
    poll(team, go=False)
    assert file in run.parts
    run.drain()
    assert "PRM-001 approved" in said(pull) and pull.sha[:7] in said(pull)
    coder.pushes(pull)
    poll(team, go=False)
    assert source_after_merge(team, calc_hub, pull) == "override"


def test_another_wording_needs_its_own_approval(team_of, coder, calc_hub):
    team, pull = team_of(anthropic_api_key=None), coder.opens(files=TERSE)
    poll(team)
    review_runs(team)[1].decide("PRM-001", "approved")
    coder.pushes(pull, {f"ai/{PATH}": worded("Be terse!")})
    poll(team)
    assert "PRM-002 waits for approval" in said(pull) and "PRM-001" not in said(pull)
    assert source_after_merge(team, calc_hub, pull) == "packaged"
    assert (
        review_runs(team)[1].texts("prompt change")
        == review_runs(team)[1].texts("prompt change", "approved")
        == []
    )


def test_a_broken_prompt_is_a_blocker(team_of, coder):
    team, pull = team_of(reviewer), coder.opens(files={f"ai/{PATH}": worded("{{ oops }}")})
    poll(team)
    assert "❌ 1 blocker." in said(pull) and "no variable oops" in said(pull)
    assert "no variable oops" in str(review_runs(team)[1].messages["cards 1"].blocks)
    review_runs(team)[1].decide("BRK-001", "rejected")
    coder.pushes(pull)
    poll(team)
    assert "No blockers" in said(pull) and "oops" not in said(pull)


def test_compare_is_paid_for_once_and_a_push_keeps_its_results_and_the_decision(team_of, coder, claude):
    names = ("minutes", AGENT, "priority_classifier", "evidence_checker")
    paths = [path_of(agents_with_prompts(ROUTING)[name]) for name in names]
    assert len(paths) > UNASKED_PROMPTS
    team, pull = team_of(), coder.opens(files={f"ai/{path}": worded("Be terse.", path) for path in paths})
    poll(team)
    run = review_runs(team)[1]
    assert ("'Compare'" in str(run.messages["cards 1"].blocks), claude.requests) == (True, [])
    assert NOT_YET in said(pull)
    run.again("prompt_regression")
    paid = len(claude.requests)
    run.decide("PRM-001", "rejected")
    coder.pushes(pull)
    poll(team)
    assert "Rejected: PRM-001." in said(pull) and "Golden cases passed" in said(pull)
    assert len(claude.requests) == paid > 0


def test_a_forks_wording_is_fetched_by_its_pull_request(team_of, coder):
    team, pull = team_of(anthropic_api_key=None), coder.opens(files=TERSE, fork="mallory/calc")
    poll(team)
    review_runs(team)[1].resume()
    review_runs(team)[1].drain()
    assert "To approve: PRM-001." in said(pull)
