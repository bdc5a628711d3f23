"""Replies in the thread of a branch that has been pushed."""

import threading

import pytest

from tests.support import repos
from tests.support.ship import plans
from tests.support.ship.jobs import PYTHON, approve_plan, blocker, branches, configured, fix, ship, status

READY = "is ready for a person to review"


def pushed(slack):
    thread = ship(slack)
    approve_plan(thread)
    thread.says(READY)
    return thread


@pytest.mark.long
def test_replies_share_one_card_and_one_that_comes_during_a_fix_gets_the_next(
    slack, start, folder, ship_model, claude
):
    approvers = {"approvers": [slack.ana.id]}
    start(config=configured(slack, {"path": folder}, approvers))
    thread, token = pushed(slack), "ghp_" + "a1B2" * 9
    before = len(claude.requests)
    slack.guest.say(slack.channel, "Add my miner", thread.ts)
    slack.told(slack.guest, "only full members")
    slack.bo.say(slack.channel, f"Name the factor & drop {token}", thread.ts)
    slack.told(slack.bo, "That is on FBK-001")
    slack.ana.say(slack.channel, "@Countersign mind the zeros", thread.ts)
    card = thread.card("Bo Lind, in Slack: Name the factor & drop [secret]", "mind the zeros")
    assert ("miner" in card, "FBK-002" in thread.words, len(claude.requests)) == (False, False, before)
    thread.click(slack.bo, "Fix these", "Bo Lind, in Slack")
    slack.told(slack.bo, "Only this project's approvers")

    replied = threading.Event()
    claude.answer = lambda request: replied.wait(60) and ship_model(request)
    ship_model.will("implementer", fix(1))
    thread.click(slack.ana, "Fix these", "Bo Lind, in Slack")
    assert "steer" not in status(thread, "Working on it").words
    slack.bo.say(slack.channel, "Round it too", thread.ts)
    slack.told(slack.bo, "That will go on a card")
    replied.set()
    thread.says(f"PR-002 {READY}")
    assert "Name the factor" not in thread.card("Bo Lind, in Slack: Round it too", "FBK-002")
    assert "Name the factor" not in thread.says("Bo Lind, in Slack: Round it too").words
    assert "FIX = 1" in repos.git(folder, "show", f"{branches(folder)[0]}:calc.py")
    assert ship_model.requests["implementer"][-1].user.count("mind the zeros") == 1
    assert not any("Round it too" in request.user for request in claude.requests)

    thread.click(slack.ana, "Reject", "Bo Lind, in Slack: Round it too")
    assert "FBK-003" not in status(thread, "Ready for a person").words + thread.words


@pytest.mark.long
def test_a_reply_while_the_first_push_waits_gets_a_card_after_it(slack, start, folder, ship_model):
    ship_model.replies["planner"] = [PYTHON.plan(more=[plans.deletes("tests/test_calc.py")])]
    start(config=configured(slack, {"path": folder}))
    thread = ship(slack)
    approve_plan(thread)
    status(thread, "Review PR-001")
    slack.bo.say(slack.channel, "Keep the old test", thread.ts)
    slack.told(slack.bo, "once PR-001 is pushed")
    thread.click(slack.ana, "Approve", "PR-001")
    assert "Fix these" in thread.card("Bo Lind, in Slack: Keep the old test")


@pytest.mark.long
def test_a_reply_joins_the_comments_from_github(slack, connect, calc_hub):
    connect()
    thread = pushed(slack)
    (pull,) = calc_hub.pulls
    calc_hub.comment(pull.number, "Name the factor.")
    thread.card("Name the factor.")
    slack.bo.say(slack.channel, "Round it too", thread.ts)
    thread.card("Name the factor.", "Round it too")
    calc_hub.fail_check(pull.number, "lint")
    assert "FBK-001" in thread.card("Bo Lind, in Slack: Round it too", "lint")


@pytest.mark.long
def test_a_reply_on_a_card_that_goes_stale_is_offered_again_after_the_next_push(
    slack, start, folder, ship_model
):
    start(config=configured(slack, {"path": folder}))
    ship_model.will("reviewer", blocker("It overflows."))
    ship_model.will("implementer", fix(2))
    thread = pushed(slack)
    slack.bo.say(slack.channel, "Round it too", thread.ts)
    thread.card("Bo Lind, in Slack: Round it too")
    thread.click(slack.ana, "Reject", "It overflows.")
    thread.says(f"PR-002 {READY}")
    slack.wait(lambda: "Stale" not in thread.card("Bo Lind, in Slack: Round it too"))
    ship_model.will("implementer", fix(1))
    thread.click(slack.ana, "Fix these", "Bo Lind, in Slack")
    thread.says(f"PR-003 {READY}")
