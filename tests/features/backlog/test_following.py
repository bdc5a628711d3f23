"""How the index is filled and kept current."""

import pytest
import time_machine
from sqlalchemy import select

from agents.base import Failure
from bot.features.backlog import following
from bot.features.backlog.filling import Filler
from bot.queries.backlog_reading import OUT_OF_DATE, SWEEP_REST
from bot.store import backlog
from bot.store.backup import back_up
from bot.store.tables import BacklogRow, IssueRow
from bot.store.transfer import copy_to
from tests.store.contents import contents
from tests.support.backlog import backlog_in, read_backlog
from tests.support.tickets import file_ticket, poll_tracker, requirement

DAY = 86_400


@pytest.fixture
def later():
    with time_machine.travel(0) as traveller:
        traveller.move_to(time_machine.escape_hatch.time.time())
        yield traveller.shift


def keys(team):
    return team.select(select(IssueRow.key).order_by(IssueRow.id))


def best(team, text):
    return [one.key for one in backlog_in(team.engine).similar([text], 1)[0]]


def chores(count):
    return [(f"Chore {n}", "") for n in range(count)]


def test_a_fill_takes_a_page_a_round_outside_the_poll_and_goes_on_after_a_restart(team_with, site):
    site.page_size = 3
    site.seed(chores(7))
    team = team_with(jira="TASK")
    following.catch_up(team.engine)
    assert site.sent("search") == []
    Filler(team.engine)()
    with pytest.raises(Failure, match=r"still being read \(3 so far\)"):
        best(team, "Chore 6")
    team = team_with(jira="TASK")
    read_backlog(team.engine)
    assert (len(keys(team)), len(site.sent("search")), best(team, "Chore 6")) == (7, 3, ["TASK-7"])
    assert backlog_in(team.engine).progress() == ["The index of TASK has 7 open or recently closed issues."]


def test_a_small_backlog_is_read_by_the_first_comparison(team_with, hub):
    hub.seed([("Export invoices", "As CSV."), ("Sign in with a passkey", "")])
    team = team_with(hub, repositories={"api": {"github": "acme/api"}})
    assert best(team, "Passkey login") == ["acme/api#2"]


@pytest.mark.both_databases
def test_a_changed_issue_is_found_by_its_new_words_and_has_its_new_status(team, site):
    first, _ = site.seed([("Export invoices", ""), ("Rotate the signing keys", "")])
    read_backlog(team.engine)
    assert best(team, "Rotate the logs") == ["TASK-2"]
    version = backlog_in(team.engine).version
    first.summary, first.status = "Rotate the logs", "In Progress"
    following.catch_up(team.engine)
    assert backlog_in(team.engine).version != version
    assert best(team, "Rotate the logs") == ["TASK-1"]
    assert backlog_in(team.engine).issue("task-1").summary == "TASK-1, In Progress"


@pytest.mark.parametrize("on_github", [False, True])
def test_an_idle_poll_is_one_request_however_many_tickets_were_filed(team_with, site, hub, later, on_github):
    team = (
        team_with(hub, repositories={"api": {"github": "acme/api"}}) if on_github else team_with(jira="TASK")
    )
    read_backlog(team.engine)
    cases = [file_ticket(team, requirement(text)) for text in ("Timed.", "Logged.")]
    for _ in range(3):
        later(100)
        poll_tracker(team)
    version, service = backlog_in(team.engine).version, hub if on_github else site
    service.requests.clear()
    poll_tracker(team)
    assert [one.status for one in service.requests] == [304 if on_github else 200]
    assert all(case.place.status for case in cases)
    assert backlog_in(team.engine).version == version


def test_an_issue_that_was_just_filed_is_found_although_the_search_lags(team, site):
    site.seed(chores(3))
    read_backlog(team.engine)
    site.lag()
    file_ticket(team, requirement("Invoices are archived for seven years."))
    assert best(team, "Keep invoices archived") == ["TASK-4"]


@pytest.mark.both_databases
def test_a_sweep_removes_what_was_deleted_moved_hidden_or_closed_long_ago(team, site, later, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 3)
    site.page_size = 2
    _, _, hidden, closed, *_ = site.seed(chores(7))
    closed.status = "Done"
    read_backlog(team.engine)
    assert best(team, "Chore 0") == ["TASK-1"]
    del site.issues["TASK-1"]
    site.move("TASK-2", "HR-1")
    hidden.security = "Hidden"
    following.catch_up(team.engine)
    later(91 * DAY)
    for _ in range(3):
        following.catch_up(team.engine)
        assert {"TASK-5", "TASK-6", "TASK-7"} <= set(keys(team))
    assert keys(team) == ["TASK-5", "TASK-6", "TASK-7"]
    assert best(team, "Chore 0") != ["TASK-1"]
    site.requests.clear()
    following.catch_up(team.engine)
    assert len(site.requests) == 1


def test_a_filed_issue_that_is_deleted_is_not_found_after_the_sweep_and_then_costs_nothing(team, site, later):
    case = file_ticket(team)
    read_backlog(team.engine)
    del site.issues["TASK-1"]
    later(SWEEP_REST + 1)
    poll_tracker(team)
    assert case.place.status == "not found"
    site.requests.clear()
    poll_tracker(team)
    assert len(site.requests) == 1


@pytest.mark.both_databases
def test_text_that_a_database_refuses_does_not_stop_the_fill(team, site):
    site.seed([("Half an emoji \ud83d", "A\0B"), ("Whole", "")])
    read_backlog(team.engine)
    assert best(team, "emoji") == ["TASK-1"]


def test_a_repository_that_gets_bugs_is_indexed_beside_the_projects_tracker(team_with, hub):
    hub.seed([("CI is red", "")])
    team = team_with(hub, jira="TASK", repositories={"api": {"github": "acme/api"}})
    read_backlog(team.engine)
    with pytest.raises(Failure, match="no longer"):
        backlog_in(team.engine).similar(["CI"], 1, "acme/api")
    team = team_with(hub, jira="TASK", repositories={"api": {"github": "acme/api", "triage_red_ci": True}})
    assert best(team, "CI") == ["acme/api#1"]


def test_a_rate_limit_is_waited_out(team, site, later):
    site.seed(chores(2))
    site.limit("search", 300)
    for _ in range(2):
        Filler(team.engine)()
        following.catch_up(team.engine)
    assert len(site.sent("search")) == 1
    later(301)
    following.catch_up(team.engine)
    assert len(keys(team)) == 2


def test_a_short_outage_is_passed_over_and_a_long_one_is_given_as_the_cause(team, site, later):
    site.seed(chores(1))
    read_backlog(team.engine)
    token, site.token = site.token, "renewed"
    following.catch_up(team.engine)
    assert best(team, "Chore") == ["TASK-1"]
    later(OUT_OF_DATE + 1)
    with pytest.raises(Failure, match=r"can't be read.*JIRA_TOKEN"):
        best(team, "Chore")
    site.token = token
    following.catch_up(team.engine)
    assert best(team, "Chore") == ["TASK-1"]


def test_without_the_model_keys_still_work_and_a_comparison_says_why_it_cannot(team_with, site, tmp_path):
    site.seed(chores(101))
    team = team_with(jira="TASK", model=str(tmp_path / "missing"))
    read_backlog(team.engine)
    assert [one.title for one in backlog_in(team.engine).named_in("task three")] == ["Chore 2"]
    assert backlog_in(team.engine).progress() == ["The issues of TASK are still being indexed (0 of 101)."]
    with pytest.raises(Failure, match="Correct similarity_model"):
        best(team, "Chore")
    team = team_with(jira="TASK")
    with pytest.raises(Failure, match="still being indexed"):
        best(team, "Chore")
    read_backlog(team.engine)
    assert best(team, "Chore 77") == ["TASK-78"]


@pytest.mark.both_databases
def test_a_home_that_leaves_the_configuration_loses_its_index(team_with, site, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 2)
    site.seed(chores(5))
    read_backlog(team_with(jira="TASK").engine)
    team = team_with()
    assert backlog_in(team.engine).issue("TASK-1") is None
    following.catch_up(team.engine)
    assert team.select(select(BacklogRow.id)) == []
    assert "Chore" not in str(contents(team.engine.database.url))


def test_a_key_that_moves_to_another_tracker_is_read_anew(team_with, site, linear):
    site.add_issue("ENG-7", "In Jira")
    linear.seed([("In Linear", "")])
    read_backlog(team_with(jira="ENG").engine)
    team = team_with(linear="ENG")
    read_backlog(team.engine)
    assert keys(team) == ["ENG-1"]


@pytest.mark.sqlite
def test_the_index_survives_a_backup_and_a_move_to_postgresql(team, site, tmp_path, bare_postgres_url):
    site.seed(chores(2))
    read_backlog(team.engine)
    back_up(team.engine.database.url, tmp_path / "backup.db")
    counts = copy_to(tmp_path / "backup.db", bare_postgres_url)
    assert (counts["backlogs"], counts["issues"]) == (1, 2)
    assert contents(bare_postgres_url)["issues"] == contents(team.engine.database.url)["issues"]
