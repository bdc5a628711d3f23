"""A project whose tracker is Linear, with the real routes, cards and forms."""

import re

import pytest
from pydantic import SecretStr

from bot.features.tickets.filing import Filing
from tests.support.meeting import AUDITED, TIMELY, Script
from tests.support.ship.jobs import approve_plan, ship
from tests.support.standins.linear import SITE

TITLE, THEIRS = "Make exports fast", "What Sam wrote."


class Matching(Script):
    """Takes the requirement on time for the issue on speed, and no other."""

    def reply(self, request):
        if request.title != "MatchReply" or TIMELY not in request.user or AUDITED in request.user:
            return super().reply(request)
        return {"same": int(re.search(rf"(?m)^Candidate (\d+) .*{TITLE}", request.user)[1])}


@pytest.fixture
def script():
    return Matching()


@pytest.fixture
def theirs(slack, connect, linear, monkeypatch):
    """Start the bot on a team that has ENG-1 under way, and return that issue."""
    monkeypatch.setattr(Filing, "timeout", 0)
    slack.guest.leave(slack.channel)
    linear.add_user("sam", "Sam Lee")
    issue = linear.add_issue("ENG-1", TITLE, THEIRS, status="In Progress", assignee="sam")
    connect(
        more={"jira": None, "jira_transition": None, "linear": "ENG", "linear_status": "In Review"},
        linear_api_url=linear.url,
        linear_api_key=SecretStr(linear.token),
    )
    return issue


def test_a_meeting_comments_on_an_existing_issue_and_files_a_new_one_once(slack, linear, theirs):
    meeting = slack.meeting()
    meeting.click(slack.ana, "Approve", TIMELY)
    meeting.card("TKT-001", "Looks like ENG-1, In Progress, Sam Lee")
    meeting.click(slack.ana, "Comment with the quote", "TKT-001")
    meeting.card("TKT-001", "📍 ENG-1")
    (comment,) = theirs.comments
    assert f"“{TIMELY}” — Ana Ruiz" in comment.body
    assert (theirs.title, theirs.description) == (TITLE, THEIRS)

    meeting.click(slack.ana, "Approve", AUDITED)
    meeting.card("TKT-002", "File creates an issue in ENG")
    meeting.click(slack.ana, "Edit", "TKT-002  ·")
    assert slack.ana.submit({"Assignee": "Sam Lee", "Labels": "audit", "Priority": "Urgent"}) == {}
    meeting.card("TKT-002", "Urgent")
    meeting.card("TKT-002", "File creates")
    linear.fail("issue_create", "drop_after")
    meeting.click(slack.ana, "File", "TKT-002")
    meeting.card("TKT-002", "📍 ENG-2")
    assert list(linear.issues) == ["ENG-1", "ENG-2"]
    filed = linear.issues["ENG-2"]
    assert (filed.assignee, filed.labels, filed.priority) == ("sam", ["audit"], 1)
    assert AUDITED in filed.description
    filed.status = "Done"
    meeting.card("TKT-002", "Done")


def test_only_the_teams_own_issues_can_be_shipped(slack, linear, theirs):
    linear.add_issue("HR-1", "Salaries")
    for words, cause in (
        ("HR-1", "its Linear project is ENG"),
        (f"{SITE}/issue/HR-1/salaries", "its Linear project is ENG"),
        ("https://linear.app/other/issue/ENG-1", "not a link to an issue of this project's Linear"),
        ("ENG-404", "Linear refused to show ENG-404"),
    ):
        slack.ana.command(slack.channel, f"/ship {words}")
        assert cause in slack.told(slack.ana, f"You asked for: {words}").words
    assert not any(b"HR-1" in request.body for request in linear.requests)


@pytest.mark.long
def test_an_issue_is_shipped_and_gets_its_pull_request(slack, theirs, calc_hub, ship_model):
    thread = ship(slack, "ENG-1")
    approve_plan(thread)
    (link,) = thread.says("is ready for a person to review").links
    assert THEIRS in ship_model.requests["planner"][0].user
    assert "ENG-1" in calc_hub.pulls[0].body
    assert (list(theirs.attachments), theirs.status) == ([link], "In Review")
