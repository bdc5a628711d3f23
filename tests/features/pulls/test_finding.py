"""Which pull requests are reviewed, and when. With no key, these cost no sandbox."""

import pytest

from bot.engine import control
from bot.engine.run import Refused
from bot.features.pulls.repository import MAX_OUTSIDERS_A_DAY, MAX_REVIEWS_AT_ONCE
from bot.features.pulls.runs import request_review
from bot.queries.activity import waits
from bot.store import runs
from tests.support.pulls import said
from tests.support.standins.github import Pull


@pytest.fixture
def shop(shop_with):
    shop = shop_with(anthropic_api_key=None)
    shop.polls()
    return shop


def copies(calc_hub, pull, count, **changes):
    """More pull requests of the same commit. As a fork's, they cost the stand-in no git."""
    for _ in range(count):
        number = len(calc_hub.issues) + 1
        fields = vars(pull) | {"number": number, "comments": []} | changes
        calc_hub.issues[number] = Pull(**fields)


def waiting(shop):
    with shop.engine.database.read() as session:
        return [run for run, *_ in session.execute(waits(shop.engine.routing, ["C1"]))]


def test_a_repository_that_has_not_turned_it_on_is_not_asked(shop_with, coder, calc_hub):
    coder.opens()
    shop_with({"review_pull_requests": False}).polls()
    assert calc_hub.requests == []


def test_with_no_key_it_says_not_checked_and_waits_for_nobody(shop, coder):
    pull = coder.opens()
    shop.polls()
    assert "Not checked." in said(pull) and "ANTHROPIC" in said(pull).replace("\\", "")
    assert not any(words in said(pull).lower() for words in ("no blockers", "no findings", "✅"))
    assert waiting(shop) == []


def test_an_unchanged_pull_request_costs_one_conditional_request(shop, coder, calc_hub):
    pull = coder.opens()
    shop.polls()
    pull.body = "Better words, which name no ticket but UTF-8."
    shop.polls()
    calc_hub.requests.clear()
    version = shop.runs[1].row.version
    shop.polls()
    assert [(one.route, one.status) for one in calc_hub.requests] == [("list_pulls", 304)]
    assert (shop.runs[1].row.version, shop.runs[1].step("reviewer").attempt) == (version, 1)


def test_a_draft_waits_until_it_is_ready(shop, coder):
    pull = coder.opens(draft=True)
    shop.polls()
    assert shop.runs == {}
    pull.draft = False
    shop.polls()
    assert pull.sha[:7] in said(pull)


def test_the_bots_own_are_skipped_but_not_its_owners_nor_an_imitation(shop, coder):
    coder.opens(branch="countersign/add-double-1a2b3c")
    coder.opens(branch="countersign-inbox/1a2b3c")
    owners = coder.opens(author="owner")
    imitation = coder.opens(branch="countersign/mine", fork="mallory/calc")
    shop.polls()
    states = {number: run.row.state for number, run in shop.runs.items()}
    assert states == {owners.number: "active", imitation.number: "waiting"}
    with pytest.raises(Refused, match="my own"):
        request_review(shop.engine, "C1", "calc", 1, "ana")


def test_in_public_a_stranger_waits_even_with_one_of_the_repositorys_branches(shop, coder, calc_hub):
    calc_hub.repo.private = False
    coder.opens(author="mallory", association="NONE")
    coder.opens(author="dependabot[bot]", association="NONE")
    shop.polls()
    assert [run.row.state for run in shop.runs.values()] == ["waiting", "active"]


def test_turning_it_on_reviews_only_the_latest_few(shop_with, coder, calc_hub):
    old = coder.opens()
    old.updated -= 30 * 86_400
    copies(calc_hub, old, 110, head_repo="someone/calc")
    recent = [coder.opens() for _ in range(4)]
    shop = shop_with(anthropic_api_key=None)
    shop.polls()
    shop.polls()
    assert sorted(shop.runs) == [pull.number for pull in recent[1:]]
    coder.pushes(old)
    request_review(shop.engine, "C2", "calc", recent[0].number, "ana")
    shop.polls()
    assert (len(shop.runs), {run.row.channel for run in shop.runs.values()}) == (5, {"C1"})
    assert old.comments and recent[0].comments


@pytest.mark.long
def test_turning_it_on_again_passes_over_what_was_opened_meanwhile(shop, shop_with, coder):
    shop_with({"review_pull_requests": False}).polls()
    coder.opens().updated -= 30 * 86_400
    shop.polls()
    assert shop.runs == {}


@pytest.mark.long
def test_only_a_few_are_reviewed_at_once_and_none_is_lost(shop, coder, calc_hub):
    copies(calc_hub, coder.opens(), 4)
    shop.polls(go=False)
    shop.polls(go=False)
    assert len(shop.runs) == MAX_REVIEWS_AT_ONCE
    shop.polls()
    shop.polls()
    assert all(len(pull.comments) == 1 for pull in calc_hub.pulls)


def test_strangers_cannot_flood_the_channel_or_hold_up_the_team(shop, coder, calc_hub):
    copies(calc_hub, coder.opens(fork="mallory/calc"), 14)
    ours = coder.opens()
    shop.polls()
    assert (len(waiting(shop)), len(ours.comments)) == (MAX_OUTSIDERS_A_DAY, 1)


def test_a_burst_of_pushes_is_reviewed_once_it_stops(shop, shop_with, coder):
    patient, pull = shop_with(anthropic_api_key=None, poll_seconds=60), coder.opens()
    patient.polls(go=False)
    for _ in range(2):
        coder.pushes(pull)
        patient.polls()
    assert (shop.runs[1].steps, shop.runs[1].subject.head, pull.comments) == ({}, pull.sha, [])
    shop.polls()
    assert (shop.runs[1].step("reviewer").attempt, pull.sha[:7] in said(pull)) == (2, True)


def test_closing_ends_it_and_reopening_goes_on_in_the_same_run(shop, coder, calc_hub):
    pull = coder.opens(fork="mallory/calc")
    shop.polls()
    (run,) = waiting(shop)
    calc_hub.close(pull.number)
    shop.polls()
    assert (waiting(shop), pull.comments) == ([], [])
    calc_hub.reopen(pull.number)
    shop.polls()
    assert (waiting(shop), pull.comments) == ([run], [])
    control.resume(shop.engine, run, "ana")
    shop.polls()
    calc_hub.close(pull.number)
    shop.polls()
    calc_hub.reopen(pull.number)
    shop.polls()
    assert (waiting(shop), len(pull.comments)) == ([], 1)
    calc_hub.merge(pull.number)
    shop.polls()
    calc_hub.requests.clear()
    shop.polls()
    assert [one.route for one in calc_hub.requests] == ["list_pulls"]


@pytest.mark.long
def test_a_forgotten_review_is_not_begun_again(shop, coder):
    pull = coder.opens()
    shop.polls()
    shop.runs[1].forget()
    coder.pushes(pull)
    shop.polls()
    assert (shop.runs[1].row.state, pull.sha[:7] in said(pull)) == ("forgotten", False)
    assert "forgotten" in shop.runs[1].messages["status"].summary


def test_pull_requests_crowd_out_no_meeting_and_start_no_digests(shop, coder):
    coder.opens()
    shop.polls()
    with shop.engine.database.read() as session:
        assert (runs.recent(session, ["C1"], 5), runs.first_starters(session, [])) == ([], {})
        assert runs.recent(session, ["C1"], 5, pulls=True) == [shop.runs[1].id]
