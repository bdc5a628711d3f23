"""A pull request that edits the project's prompts."""

from dataclasses import replace

import pytest

from agents.records.pull import Pull
from agents.review.changes.reviewer import reviewer
from agents.review.prompts.prompt_regression import NOT_YET, UNASKED_PROMPTS, prompt_regression
from bot.engine import control
from bot.features.prompts.polling import poll_prompts
from bot.features.prompts.status import status_of
from bot.features.prompts.versions import agents_with_prompts, path_of
from bot.routes import ROUTING
from tests.support.prompts import AGENT, PATH, worded
from tests.support.pulls import said

TERSE = {f"ai/{PATH}": worded("Be terse.")}


@pytest.fixture
def shop_of(shop_with):
    def shop_of(*agents, **changes):
        routes = replace(ROUTING, routes={**ROUTING.routes, Pull: [(*agents, prompt_regression)]})
        return shop_with({"prompts": "ai"}, routes=routes, **changes)

    return shop_of


def source_after_merge(shop, calc_hub, pull):
    calc_hub.merge(pull.number)
    shop.polls()
    poll_prompts(shop.engine)
    return next(one.source for one in status_of(shop.engine, "C1").in_force if one.agent == AGENT)


def test_its_card_is_in_the_thread_and_the_comment_and_its_approval_lasts_to_the_merge(
    shop_of, coder, calc_hub
):
    shop = shop_of(anthropic_api_key=None)
    pull = coder.opens(files={f"ai/{PATH}": worded("Be terse.\n" * 40)})
    shop.polls()
    run = shop.runs[1]
    assert "To approve: PRM-001." in said(pull) and "this is the diff only" in said(pull)
    (file,) = [name for name in run.messages if name.startswith("file PRM-001")]
    assert "+Be terse." in str(run.messages["cards 1"].blocks)

    calc_hub.repo.private = False
    run.decide("PRM-001", "approved")
    assert "PRM-001 approved" in said(pull) and PATH not in said(pull) and "diff only" not in said(pull)
    coder.pushes(pull)
    shop.polls(go=False)
    assert file in run.parts
    run.drain()
    assert "PRM-001 approved" in said(pull) and pull.sha[:7] in said(pull)
    coder.pushes(pull)
    shop.polls(go=False)
    assert source_after_merge(shop, calc_hub, pull) == "override"


def test_another_wording_needs_its_own_approval(shop_of, coder, calc_hub):
    shop, pull = shop_of(anthropic_api_key=None), coder.opens(files=TERSE)
    shop.polls()
    shop.runs[1].decide("PRM-001", "approved")
    coder.pushes(pull, {f"ai/{PATH}": worded("Be terse!")})
    shop.polls()
    assert "PRM-002 waits for approval" in said(pull) and "PRM-001" not in said(pull)
    assert source_after_merge(shop, calc_hub, pull) == "packaged"
    assert shop.runs[1].texts("prompt change") == shop.runs[1].texts("prompt change", "approved") == []


def test_a_broken_prompt_is_a_blocker(shop_of, coder):
    shop, pull = shop_of(reviewer), coder.opens(files={f"ai/{PATH}": worded("{{ oops }}")})
    shop.polls()
    assert "❌ 1 blocker." in said(pull) and "no variable oops" in said(pull)
    assert "no variable oops" in str(shop.runs[1].messages["cards 1"].blocks)
    shop.runs[1].decide("BRK-001", "rejected")
    coder.pushes(pull)
    shop.polls()
    assert "No blockers" in said(pull) and "oops" not in said(pull)


def test_compare_is_paid_for_once_and_a_push_keeps_its_results_and_the_decision(shop_of, coder, claude):
    names = ("minutes", AGENT, "priority_classifier", "evidence_checker")
    paths = [path_of(agents_with_prompts(ROUTING)[name]) for name in names]
    assert len(paths) > UNASKED_PROMPTS
    shop, pull = shop_of(), coder.opens(files={f"ai/{path}": worded("Be terse.", path) for path in paths})
    shop.polls()
    run = shop.runs[1]
    assert ("'Compare'" in str(run.messages["cards 1"].blocks), claude.requests) == (True, [])
    assert NOT_YET in said(pull)
    run.again("prompt_regression")
    paid = len(claude.requests)
    run.decide("PRM-001", "rejected")
    coder.pushes(pull)
    shop.polls()
    assert "Rejected: PRM-001." in said(pull) and "Golden cases passed" in said(pull)
    assert len(claude.requests) == paid > 0


def test_a_forks_wording_is_fetched_by_its_pull_request(shop_of, coder):
    shop, pull = shop_of(anthropic_api_key=None), coder.opens(files=TERSE, fork="mallory/calc")
    shop.polls()
    control.resume(shop.engine, shop.runs[1].id, "ana")
    shop.runs[1].drain()
    assert "To approve: PRM-001." in said(pull)
