"""Which pull requests are reviewed, and when. With no key, these cost no sandbox."""

import pytest

from bot.engine.run import Refused
from bot.features.pulls.repository import MAX_OUTSIDERS_A_DAY, MAX_REVIEWS_AT_ONCE
from bot.features.pulls.runs import request_review
from bot.store import runs
from tests.features.pulls.pull_requests import poll, review_runs, said
from tests.support.runs import Driver
from tests.support.standins.github import Pull


@pytest.fixture
def team(team_with):
    team = team_with(anthropic_api_key=None)
    poll(team)
    return team


def copies(calc_hub, pull, count, **changes):
    """More pull requests of the same commit. As a fork's, they cost the stand-in no git."""
    for _ in range(count):
        number = len(calc_hub.issues) + 1
        fields = vars(pull) | {"number": number, "comments": []} | changes
        calc_hub.issues[number] = Pull(**fields)


def waiting(team):
    return [one.run for one in team.service().pending()]


def test_a_repository_that_has_not_turned_it_on_is_not_reviewed(team_with, coder):
    pull, team = coder.opens(), team_with({"review_pull_requests": False})
    poll(team)
    assert (review_runs(team), pull.comments) == ({}, [])


def test_with_no_key_it_says_not_checked_and_waits_for_nobody(team, coder):
    pull = coder.opens()
    poll(team)
    assert "Not checked." in said(pull) and "ANTHROPIC" in said(pull).replace("\\", "")
    assert not any(words in said(pull).lower() for words in ("no blockers", "no findings", "✅"))
    assert waiting(team) == []


def test_an_unchanged_pull_request_costs_one_conditional_request(team, coder, calc_hub):
    pull = coder.opens()
    poll(team)
    pull.body = "Better words, which name no ticket but UTF-8."
    poll(team)
    calc_hub.requests.clear()
    version = review_runs(team)[1].row.version
    poll(team)
    assert [(one.route, one.status) for one in calc_hub.requests] == [("list_pulls", 304)]
    assert (review_runs(team)[1].row.version, review_runs(team)[1].step("reviewer").attempt) == (version, 1)


def test_a_draft_waits_until_it_is_ready(team, coder):
    pull = coder.opens(draft=True)
    poll(team)
    assert review_runs(team) == {}
    pull.draft = False
    poll(team)
    assert pull.sha[:7] in said(pull)


def test_the_bots_own_are_skipped_but_not_its_owners_nor_an_imitation(team, coder):
    coder.opens(branch="countersign/add-double-1a2b3c")
    coder.opens(branch="countersign-inbox/1a2b3c")
    owners = coder.opens(author="owner")
    imitation = coder.opens(branch="countersign/mine", fork="mallory/calc")
    poll(team)
    states = {number: run.state for number, run in review_runs(team).items()}
    assert states == {owners.number: "active", imitation.number: "waiting"}
    with pytest.raises(Refused, match="my own"):
        request_review(team.engine, "C1", "calc", 1, "ana")


def test_in_public_a_stranger_waits_even_with_one_of_the_repositorys_branches(team, coder, calc_hub):
    calc_hub.repo.private = False
    coder.opens(author="mallory", association="NONE")
    coder.opens(author="dependabot[bot]", association="NONE")
    poll(team)
    assert [run.state for run in review_runs(team).values()] == ["waiting", "active"]


def test_turning_it_on_reviews_only_the_latest_few(team_with, coder, calc_hub):
    old = coder.opens()
    old.updated -= 30 * 86_400
    copies(calc_hub, old, 110, head_repo="someone/calc")
    recent = [coder.opens() for _ in range(4)]
    team = team_with(anthropic_api_key=None)
    poll(team)
    poll(team)
    assert sorted(review_runs(team)) == [pull.number for pull in recent[1:]]
    coder.pushes(old)
    request_review(team.engine, "C2", "calc", recent[0].number, "ana")
    poll(team)
    assert (len(review_runs(team)), {run.row.channel for run in review_runs(team).values()}) == (5, {"C1"})
    assert old.comments and recent[0].comments


@pytest.mark.long
def test_turning_it_on_again_passes_over_what_was_opened_meanwhile(team, team_with, coder):
    poll(team_with({"review_pull_requests": False}))
    coder.opens().updated -= 30 * 86_400
    poll(team)
    assert review_runs(team) == {}


@pytest.mark.long
def test_only_a_few_are_reviewed_at_once_and_none_is_lost(team, coder, calc_hub):
    copies(calc_hub, coder.opens(), 4)
    poll(team, go=False)
    poll(team, go=False)
    assert len(review_runs(team)) == MAX_REVIEWS_AT_ONCE
    poll(team)
    poll(team)
    assert all(len(pull.comments) == 1 for pull in calc_hub.pulls)


def test_strangers_cannot_flood_the_channel_or_hold_up_the_team(team, coder, calc_hub):
    copies(calc_hub, coder.opens(fork="mallory/calc"), 14)
    ours = coder.opens()
    poll(team)
    assert (len(waiting(team)), len(ours.comments)) == (MAX_OUTSIDERS_A_DAY, 1)


def test_a_burst_of_pushes_is_reviewed_once_it_stops(team, team_with, coder):
    patient, pull = team_with(anthropic_api_key=None, poll_seconds=60), coder.opens()
    poll(patient, go=False)
    for _ in range(2):
        coder.pushes(pull)
        poll(patient)
    assert (review_runs(team)[1].steps, review_runs(team)[1].subject.head, pull.comments) == (
        {},
        pull.sha,
        [],
    )
    poll(team)
    assert (review_runs(team)[1].step("reviewer").attempt, pull.sha[:7] in said(pull)) == (2, True)


def test_closing_ends_it_and_reopening_goes_on_in_the_same_run(team, coder, calc_hub):
    pull = coder.opens(fork="mallory/calc")
    poll(team)
    (run,) = waiting(team)
    calc_hub.close(pull.number)
    poll(team)
    assert (waiting(team), pull.comments) == ([], [])
    calc_hub.reopen(pull.number)
    poll(team)
    assert (waiting(team), pull.comments) == ([run], [])
    Driver(team.engine, run, go=False).resume()
    poll(team)
    calc_hub.close(pull.number)
    poll(team)
    calc_hub.reopen(pull.number)
    poll(team)
    assert (waiting(team), len(pull.comments)) == ([], 1)
    calc_hub.merge(pull.number)
    poll(team)
    calc_hub.requests.clear()
    poll(team)
    assert [one.route for one in calc_hub.requests] == ["list_pulls"]


@pytest.mark.long
def test_a_forgotten_review_is_not_begun_again(team, coder):
    pull = coder.opens()
    poll(team)
    review_runs(team)[1].forget()
    coder.pushes(pull)
    poll(team)
    assert (review_runs(team)[1].state, pull.sha[:7] in said(pull)) == ("forgotten", False)
    assert "forgotten" in review_runs(team)[1].messages["status"].summary


def test_pull_requests_crowd_out_no_meeting_and_start_no_digests(team, coder):
    coder.opens()
    poll(team)
    with team.engine.database.read() as session:
        assert (runs.recent(session, ["C1"], 5), runs.first_starters(session, [])) == ([], {})
        assert runs.recent(session, ["C1"], 5, pulls=True) == [review_runs(team)[1].id]
