"""A pull request is checked against what was approved, and a reversal lists what was built."""

import pytest

from agents.architecture import decision_checker as module
from agents.architecture.decision_checker import decision_checker
from bot.app import LAYOUTS
from bot.features.builds.merges import poll_merges
from bot.features.builds.slack import SLACK
from bot.features.pulls.following import follow_all
from tests.features.builds.merging import BUILT, NO_FLOATS, PATH, agrees, built_on, decision, drafts, merges
from tests.features.pulls.pull_requests import poll, review_runs, routing, said
from tests.support.team_pulls import add_pull
from tests.support.threads import among

FLOATS = {"money.py": "def amount(cents):\n    return float(cents) / 100\n"}
CONFLICT = {"record": "DEC-001", "row": 2, "reason": "It makes a float of an amount."}


@pytest.fixture
def team(team_with):
    return team_with(routes=routing([decision_checker]))


def notices(run):
    with run.view() as rows:
        return str([part.message for part in SLACK.notices(run.engine, rows).values()])


def test_a_conflict_cites_the_record_and_the_line_but_not_in_public(team, coder, script, calc_hub):
    agrees(team, decision())
    script.conflicts = [CONFLICT]
    pull = coder.opens("Show amounts", files=FLOATS)
    poll(team)
    finding = review_runs(team)[pull.number].only("finding").record
    assert (finding.severity, finding.path, finding.line) == ("blocker", "money.py", 2)
    assert finding.text == (
        f"Conflicts with DEC-001 (said by Ana Ruiz on Wed 4 Mar 2026, approved by Bo Lind): “{NO_FLOATS}” "
        "This adds: “return float(cents) / 100” It makes a float of an amount."
    )
    assert "whole cents" in said(pull)
    calc_hub.repo.private = False
    coder.pushes(pull)
    poll(team)
    assert among(said(pull), "1 blocker", "whole cents", "makes a float", "Ana", "DEC") == ["1 blocker"]


def test_only_records_in_force_that_may_leave_their_channel_are_read(team, coder):
    agrees(team, decision("Amounts are floats."))
    agrees(team, decision(), supersedes="DEC-001")
    drafts(team, decision("Amounts are strings."))
    agrees(team, decision("Amounts are secret."), channel="C2")
    team.frontend.private.add("C2")
    coder.opens(files=FLOATS)
    poll(team)
    (request,) = team.asked("DecisionReply")
    assert among(request.user, "are floats", NO_FLOATS, "strings", "secret") == [NO_FLOATS]


def test_among_many_it_reads_those_near_in_meaning_and_those_built_in_the_files(team, coder, monkeypatch):
    monkeypatch.setattr(module, "MOST_RECORDS", 4)
    others = [decision(f"The team meets in room {number} on Mondays.") for number in range(8)]
    agrees(team, decision("Marketing gets a say."), *others, decision())
    merges(team, coder, "For DEC-001")
    coder.opens("Show amounts", files=FLOATS | {"calc.py": "\n"})
    poll(team)
    (request,) = team.asked("DecisionReply")
    assert (request.user.count("- DEC-"), "Marketing" in request.user, NO_FLOATS in request.user) == (
        4,
        True,
        True,
    )


def test_a_conflict_that_cites_nothing_real_is_no_pass(team, coder, script):
    agrees(team, decision())
    script.conflicts = [CONFLICT | {"row": 99}, CONFLICT | {"record": "DEC-404"}]
    pull = coder.opens(files=FLOATS)
    poll(team)
    assert among(said(pull), "✅", "DEC-404", "May conflict with DEC") == ["May conflict with DEC"]


def test_with_no_key_it_says_so_unless_there_is_nothing_on_record(team_with, coder):
    team = team_with(routes=routing([decision_checker]), anthropic_api_key=None)
    pull = coder.opens(files=FLOATS)
    poll(team)
    assert "**Decisions:** nothing to check" in said(pull)
    agrees(team, decision())
    coder.pushes(pull)
    poll(team)
    assert "**Decisions:** not checked" in said(pull)


def test_a_reversal_lists_what_was_built_until_it_is_undone(team, coder, script, calc_hub):
    first = agrees(team, decision())
    named = merges(team, coder, "Double, as DEC-1 has it")
    script.carries_out = ["DEC-001"]
    found = coder.opens("Round to cents", files={"cents.py": "CENTS = 100\n"})
    poll(team)
    calc_hub.merge(found.number)
    poll(team)
    poll_merges(team.engine)
    assert built_on(team, "DEC-001") == ({found.number: "review", named.number: "named"}, ["test_double"])
    assert notices(first) == "[]"
    with first.view() as run:
        assert "Built on it: 2 merged pull requests" in str(LAYOUTS.of(run).card(first.card("DEC-001")))

    later = drafts(team, decision("Amounts are floats."), supersedes="DEC-001")
    assert "Built on DEC-001: 2 merged pull requests and 1 test." in later.drawn
    later.approve("DEC-002")
    listed = ["replaced by DEC-002", "acme/calc#1", "acme/calc#2", "Round to cents", f"{PATH}::test_double"]
    assert among(notices(later), *listed) == listed
    team.frontend.with_guests.add("C1")
    assert among(notices(later), *listed) == listed[:3]
    later.decide("DEC-002", "rejected")
    assert notices(later) == "[]"

    first.decide("DEC-001", "rejected")
    assert "DEC-001 was withdrawn" in notices(first)


def test_a_pull_request_that_is_closed_unmerged_built_nothing(team, coder, calc_hub):
    agrees(team, decision())
    calc_hub.close(coder.opens("For DEC-001", files=BUILT).number)
    follow_all(team.engine)
    poll_merges(team.engine)
    assert built_on(team, "DEC-001") == ({}, [])


def test_a_merge_from_before_the_meeting_meant_some_other_record(team):
    agrees(team, decision())
    add_pull(team.engine.database, 1, "DEC-001", repo="acme/calc", state="merged", ended_at=1_700_000_000)
    add_pull(team.engine.database, 2, "DEC-001", repo="acme/calc", state="merged")
    poll_merges(team.engine)
    assert built_on(team, "DEC-001") == ({2: "named"}, [])
