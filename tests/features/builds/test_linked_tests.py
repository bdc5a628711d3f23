"""The tests that a requirement was merged with, and the pull requests that harm them."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from agents.records.findings import ERASED
from agents.review.changes.requirement_guard import requirement_guard
from agents.review.changes.reviewer import reviewer
from bot.features.builds.merges import poll_merges
from bot.features.pulls.following import follow_all
from bot.features.ship import runs
from bot.features.ship.tasks import task_from
from bot.queries.builds import built_sections
from bot.routes import ROUTING
from bot.store.tables import (
    BuildRow,
    BuiltFileRow,
    LinkedTestRow,
    RecordRow,
    RevisionRow,
    RunRow,
    TeamPullRow,
)
from tests.features.builds.merging import PATH, TEST, agrees, built_on, merges
from tests.features.pulls.pull_requests import poll, review_runs, routing, said
from tests.support.meeting import TIMELY
from tests.support.runs import Driver
from tests.support.ship import plans
from tests.support.threads import among
from tests.support.tickets import file_ticket, requirement

WORDS = TIMELY.rstrip(".")
DELETED = (
    "Deleted: test_double, a test of REQ-001 (asked for by Ana Ruiz on Wed 4 Mar 2026, approved by Bo Lind)"
)


@pytest.fixture
def team(team_with):
    return team_with(routes=routing([requirement_guard]), anthropic_api_key=None)


@pytest.fixture
def meeting(team, coder):
    """REQ-001 is approved, and has been merged with a test."""
    meeting = agrees(team, requirement())
    merges(team, coder, "REQ-001: double")
    return meeting


def findings(team, coder, files, title="Tidy"):
    pull = coder.opens(title, files=files)
    poll(team)
    return [
        (one.record.severity, one.record.text) for one in review_runs(team)[pull.number].of_kind("finding")
    ]


@pytest.mark.both_databases
def test_deleting_one_is_a_blocker_that_names_the_requirement_and_its_people(team, coder, meeting):
    pull = coder.opens("Tidy", files={PATH: None})
    poll(team)
    finding = review_runs(team)[pull.number].only("finding").record
    assert (finding.severity, finding.path, finding.line) == ("blocker", PATH, 4)
    assert finding.text == (f"{DELETED}: “{TIMELY}” Undo that, or have the requirement changed first.")
    assert among(said(pull), "1 blocker", WORDS, "Bo Lind") == ["1 blocker", WORDS, "Bo Lind"]

    meeting.decide("REQ-001", "rejected")
    poll(team)
    assert among(said(pull), "blocker.", WORDS, "withdrawn or revised") == ["withdrawn or revised"]
    meeting.forget()
    bodies = str([row.body for table in (RecordRow, RevisionRow) for row in meeting.rows(table)])
    assert among(bodies, WORDS, ERASED) == [ERASED]
    assert [meeting.rows(table) for table in (BuildRow, BuiltFileRow, LinkedTestRow)] == [[], [], []]


def test_only_harm_to_its_own_tests_is_a_finding(team, coder, meeting):
    ((severity, text),) = findings(team, coder, {PATH: TEST.replace("== 4", "> 0")})
    assert (severity, text.startswith("Assertions changed")) == ("nit", True)
    harmless = {PATH: f"{TEST}    assert calc.double(-1) == -2\n", "tests/test_calc.py": None}
    assert findings(team, coder, harmless) == []


def test_a_moved_and_renamed_test_stays_linked_though_the_poll_has_not_read_the_merge(team, coder, meeting):
    moved = {PATH: None, "tests/test_twice.py": TEST.replace("test_double", "test_twice")}
    assert findings(team, coder, moved) == []
    merges(team, coder, "Rename", moved, poll=False)
    ((_, text),) = findings(team, coder, {"tests/test_twice.py": "def test_twice():\n    pass\n"})
    assert text.startswith("Emptied: test_twice, a test of REQ-001")


def test_why_lists_a_deleted_test_as_such_and_shows_guests_none(team, coder, meeting):
    merges(team, coder, "Tidy", {PATH: None})
    (section,) = built_sections(team.engine, "C1", team.entry("REQ-001"))
    assert section.facts == ((f"{PATH}::test_double (deleted by #2)",),)
    team.frontend.with_guests.add("C1")
    assert built_sections(team.engine, "C1", team.entry("REQ-001")) == []


def test_a_revision_takes_the_tests_over_and_a_contradiction_frees_them(team, coder, meeting):
    agrees(team, requirement("Exports take a minute at most."), revises="REQ-001")
    ((_, text),) = findings(team, coder, {PATH: None})
    assert "a test of REQ-002" in text
    agrees(team, requirement("There are no exports."), supersedes="REQ-002")
    assert findings(team, coder, {PATH: "\n"}) == []


def test_a_public_repository_gets_only_the_count(team, coder, meeting, calc_hub):
    calc_hub.repo.private = False
    pull = coder.opens("Tidy", files={PATH: None})
    poll(team)
    assert among(said(pull), "1 blocker", "only in Slack", WORDS, "Ana", "Bo Lind") == [
        "1 blocker",
        "only in Slack",
    ]
    assert "Bo Lind" in review_runs(team)[pull.number].drawn


def test_a_private_channels_requirement_is_named_in_no_review(team, coder):
    agrees(team, requirement(), channel="C2")
    merges(team, coder, "REQ-001: double")
    team.frontend.private.add("C2")
    assert findings(team, coder, {PATH: None}) == []


def test_a_rejected_finding_neither_returns_nor_reaches_the_other_reviewers(team_with, coder, script):
    team = team_with(routes=routing([reviewer, requirement_guard]))
    agrees(team, requirement())
    merges(team, coder, "REQ-001: double", poll=False)
    pull = coder.opens("Tidy", files={PATH: None})
    poll(team)
    team.reject("FND-001")
    coder.pushes(pull)
    poll(team)
    assert (len(script.reviews), WORDS in script.reviews[-1].user, "No blockers" in said(pull)) == (
        2,
        False,
        True,
    )


def test_a_ticket_leads_to_its_requirement_and_a_squash_is_read_whole(team_with, site, coder, calc_hub):
    team = team_with(site=site, anthropic_api_key=None)
    pull = coder.opens(f"{file_ticket(team).place.key}: double", files={PATH: TEST})
    coder.pushes(pull)
    calc_hub.merge(pull.number)
    git = calc_hub.repo.git
    pull.merge_commit = git("commit-tree", "trunk^{tree}", "-p", "trunk^", "-m", "Squashed")
    git("update-ref", "refs/heads/trunk", pull.merge_commit)
    follow_all(team.engine)
    poll_merges(team.engine)
    assert built_on(team, "REQ-001") == ({pull.number: "named"}, ["test_double"])


def test_a_merge_that_cannot_be_fetched_is_read_at_a_later_poll(team, coder, calc_hub):
    agrees(team, requirement())
    pull = merges(team, coder, "REQ-001: double", poll=False)
    follow_all(team.engine)
    away = calc_hub.repo.path.rename(calc_hub.repo.path.with_name("away"))
    poll_merges(team.engine)
    assert built_on(team, "REQ-001") == ({}, [])
    away.rename(calc_hub.repo.path)
    poll_merges(team.engine)
    assert built_on(team, "REQ-001") == ({pull.number: "named"}, ["test_double"])


@pytest.mark.long
def test_what_ship_merges_is_linked_and_a_later_ship_that_drops_it_waits(
    team_with, ship_model, script, calc_hub
):
    team = team_with(routes=replace(ROUTING, routes={**ROUTING.routes, **routing([]).routes}))
    team.claude.answer = lambda r: ship_model(r) if r.tools or r.title == "ClarifierReply" else script(r)

    def ship(words):
        row = RunRow(channel="C1", started_by="ana", state="active")
        run = Driver(team.engine, runs.ship(team.engine, row, task_from(team.engine, "C1", words)).id)
        run.decide(run.only("plan").row.name, "approved")
        return run

    agrees(team, requirement())
    ship("REQ-001")
    (pull,) = calc_hub.pulls
    calc_hub.merge(pull.number)
    follow_all(team.engine)
    poll_merges(team.engine)
    assert built_on(team, "REQ-001") == ({pull.number: "shipped"}, ["test_double"])

    task = plans.task(steps=[plans.deletes(PATH)])
    ship_model.will("planner", [("submit_plan", plans.plan(task, drops_tests=[PATH]))])
    later = ship("Drop the test of double.")
    card = later.only("pull request")
    assert (card.row.gate, len(calc_hub.pulls)) == (True, 1)
    assert card.warnings[0] == f"{DELETED}."
    assert among(card.record.body, "a test of REQ", "asked for by", WORDS) == ["a test of REQ"]


def test_a_revert_takes_back_what_was_built_and_brings_back_what_was_deleted(team, coder, meeting):
    merges(team, coder, "Tidy", {PATH: None})
    merges(team, coder, 'Revert "Tidy"', {PATH: TEST})
    ((_, text),) = findings(team, coder, {PATH: None})
    assert text.startswith(DELETED)
    merges(team, coder, 'Revert "REQ-001: double"', {PATH: None})
    assert (built_on(team, "REQ-001"), meeting.rows(LinkedTestRow)) == (({}, []), [])


def test_a_merge_into_another_branch_links_nothing(team, coder, calc_hub):
    agrees(team, requirement())
    calc_hub.repo.git("branch", "big-feature", "trunk")
    calc_hub.merge(coder.opens("REQ-001: double", files={PATH: TEST}, base="big-feature").number)
    follow_all(team.engine)
    poll_merges(team.engine)
    assert built_on(team, "REQ-001") == ({}, [])


def test_a_merge_whose_commits_are_gone_holds_up_no_later_one(team, coder, meeting):
    pull = merges(team, coder, "Note", {"notes.txt": "A note.\n"}, poll=False)
    follow_all(team.engine)
    with team.engine.database.write() as session:
        session.get(TeamPullRow, ("acme/calc", pull.number)).head = "a" * 40
    poll_merges(team.engine)
    assert team.select(select(TeamPullRow.examined)) == [True, True]
