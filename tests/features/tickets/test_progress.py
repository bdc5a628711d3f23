import pytest

from agents.interfaces.memory import Placed
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from bot.store.tables import AuditRow, RunRow
from tests.support.tickets import file_ticket, poll_tracker, requirement


def seen(*cases):
    return [(case.place.status, case.place.done) for case in cases]


def test_a_ticket_is_followed_to_done_and_back_and_a_quiet_poll_changes_nothing(team, site):
    first = file_ticket(team)
    second = file_ticket(team, requirement("Sooner."), revising=[first])
    for status, done in (("In Progress", False), ("Done", True), ("To Do", False)):
        site.issues["TASK-1"].status = status
        poll_tracker(team)
        assert seen(first, second) == [(status, done)] * 2
    assert "TKT-001 as TASK-1: To Do" in [row.subject for row in first.rows(AuditRow)]
    versions = [row.version for row in first.rows(RunRow)]
    site.requests.clear()
    poll_tracker(team)
    assert ([row.version for row in first.rows(RunRow)], len(site.requests)) == (versions, 1)


@pytest.mark.parametrize("site", ["cloud", "data center"], indirect=True)
def test_a_deleted_moved_or_unindexed_issue_does_not_break_the_batch(site):
    tracker = JiraTracker(JiraApi(site.url, site.email, site.token), "TASK", {})
    for n in range(1, 230):
        site.add_issue(f"TASK-{n}", "Work", status="Done")
    del site.issues["TASK-7"]
    site.move("TASK-8", "HR-1")
    site.lag()
    site.add_issue("TASK-230", "New")
    places = list(tracker.progress([Placed(f"TASK-{n}") for n in range(1, 231)]))
    assert len(places) == 230
    assert {one.key: one.status for one in places if not one.done} == {
        "TASK-7": "not found",
        "TASK-8": "moved to HR-1",
        "TASK-230": "To Do",
    }
    assert len(site.sent("issue")) == 3
    site.index()
    site.requests.clear()
    list(tracker.progress(places))
    assert (len(site.requests), site.sent("issue")) == (6, [])


def test_an_expired_token_marks_nothing_as_gone_and_stops_no_other_project(team_with, site, hub, caplog):
    other = {"channels": ["C2"], "repositories": {"api": {"github": "acme/api"}}}
    team = team_with({"jira": "TASK"}, site, hub, others={"other": other})
    in_jira, on_github = file_ticket(team), file_ticket(team, channel="C2")
    site.token = "renewed"
    poll_tracker(team)
    assert seen(in_jira, on_github) == [(None, False), ("open", False)]
    assert "Check JIRA_TOKEN" in caplog.text


def test_github_issues_are_closed_dropped_reopened_or_gone(on_github, hub):
    cases = [file_ticket(on_github, requirement(text)) for text in ("Timed.", "Logged.", "Signed.")]
    hub.close(1)
    hub.close(2, "not_planned")
    hub.issues[2].labels.clear()
    hub.issues[3].deleted = True
    poll_tracker(on_github)
    assert seen(*cases) == [("closed", True), ("not planned", False), ("not found", False)]
    hub.reopen(1)
    hub.reopen(2)
    poll_tracker(on_github)
    assert seen(*cases)[:2] == [("open", False)] * 2
    hub.requests.clear()
    poll_tracker(on_github)
    assert [request.status for request in hub.requests] == [304, 304]


@pytest.mark.parametrize(("status", "resolution"), [("Won't Do", "Done"), ("Done", "Duplicate")])
def test_an_issue_that_jira_closed_without_the_work_is_not_done(team, site, status, resolution):
    case = file_ticket(team)
    issue = site.issues["TASK-1"]
    issue.status, issue.resolution = status, resolution
    poll_tracker(team)
    assert seen(case) == [("not planned", False)]
    issue.status, issue.resolution = "Done", "Done"
    poll_tracker(team)
    assert seen(case) == [("Done", True)]
