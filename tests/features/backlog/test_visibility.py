"""Who sees which issues, and which words the index keeps."""

import pytest

from agents.base import Failure
from bot.integrations.ticket_text import BEGIN, END, peoples_part
from tests.store.contents import contents
from tests.support.backlog import backlog_in, issue, put_in_backlog, read_backlog
from tests.support.tickets import SAID, file_ticket, poll_tracker, requirement

ARCHIVED = "Invoices are archived for seven years."


def seen(team, channel="C1", key="TASK-1"):
    """Return what each way of reading gives."""
    backlog = backlog_in(team.engine, channel)
    return [*backlog.similar(["invoices"], 5)[0], *backlog.named_in(key), *filter(None, [backlog.issue(key)])]


def index(team):
    return str(contents(team.engine.database.url)["issues"])


@pytest.mark.parametrize("channels", [["C1"], ["C1", "C2"]])
def test_a_channel_with_guests_sees_nothing(team_with, channels):
    team = team_with(jira="TASK", channels=channels, accounts={"UBO": "bo"})
    put_in_backlog(team.engine, issue("TASK-1", "Invoices", assignee="Bo Lind", is_parent=True))

    def reads():
        it = backlog_in(team.engine)
        return [it.named_in("TASK-1"), it.issue("TASK-1"), it.assigned_to("UBO"), it.parents(), it.progress()]

    assert all(reads())
    team.frontend.with_guests.add("C1")
    assert not any(reads())
    with pytest.raises(Failure, match="has guests"):
        seen(team)


def test_another_projects_issues_are_not_seen(team_with):
    team = team_with(jira="TASK", others={"hr": {"channels": ["C3"], "jira": "HR"}})
    put_in_backlog(team.engine, issue("TASK-1", "Invoices"), issue("HR-1", "Invoices of lawyers"))
    assert {one.key for one in seen(team, key="HR-1")} == {"TASK-1"}


def test_an_issue_that_becomes_restricted_leaves_with_the_next_poll(team, site):
    (secret,) = site.seed([("Invoices of the merger", "With Initech.")])
    read_backlog(team.engine)
    assert len(seen(team)) == 3
    secret.security = "Managers"
    poll_tracker(team)
    assert (seen(team), index(team)) == ([], "[]")


def test_a_filed_issue_that_becomes_restricted_is_still_followed_to_done(team, site):
    case = file_ticket(team, requirement(ARCHIVED))
    read_backlog(team.engine)
    site.issues["TASK-1"].security, site.issues["TASK-1"].status = "Managers", "Done"
    poll_tracker(team)
    assert (case.place.done, seen(team)) == (True, [])
    assert "archived" not in index(team)


def test_an_issue_that_the_bot_filed_is_seen_only_where_its_ticket_is(team_with):
    team = team_with(jira="TASK", others={"other": {"channels": ["C3"], "jira": "TASK"}})
    file_ticket(team, requirement(ARCHIVED))
    read_backlog(team.engine)
    assert [ARCHIVED in one.description for one in seen(team, "C2")] == [True] * 3
    assert seen(team, "C3") == []
    team.frontend.private.add("C1")
    assert (len(seen(team, "C1")), seen(team, "C2")) == (3, [])


def test_the_index_keeps_peoples_text_but_no_quote_of_a_meeting_and_no_credential(team, site):
    file_ticket(team, requirement(ARCHIVED))
    token = "ghp_" + "a1B2" * 9
    assert SAID.quote in site.issues["TASK-1"].description
    site.issues["TASK-1"].description += f"\n\nAsk legal first, with {token}"
    read_backlog(team.engine)
    assert "Ask legal first" in index(team)
    assert "sixty seconds" not in index(team)
    assert token not in index(team)


@pytest.mark.parametrize("project", [{"linear": "ENG"}, {"repositories": {"api": {"github": "acme/api"}}}])
def test_a_forgotten_meeting_has_no_words_in_the_index(team_with, hub, project):
    team = team_with(hub, **project)
    case = file_ticket(team, requirement(ARCHIVED))
    read_backlog(team.engine)
    case.forget()
    read_backlog(team.engine)
    assert backlog_in(team.engine).issue(case.place.key).status
    assert "sixty seconds" not in index(team)


@pytest.mark.both_databases
def test_the_title_of_a_withdrawn_ticket_goes_with_its_meeting_and_is_not_read_again(team, site):
    case = file_ticket(team, requirement(ARCHIVED))
    read_backlog(team.engine)
    case.decide("TKT-001", "rejected")
    assert "archived" in index(team)
    case.forget()
    assert "archived" not in index(team)
    site.issues["TASK-1"].status = "Done"
    read_backlog(team.engine)
    assert backlog_in(team.engine).issue("TASK-1").done
    assert "archived" not in index(team)


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (["Theirs", BEGIN, "Quote", END, "Too"], "Theirs\nToo"),
        (["Theirs", BEGIN, "Quote"], "Theirs"),
        (["Quote", END, "Theirs"], "Theirs"),
        (["Quote", END, BEGIN, "Quote", END], ""),
        ([BEGIN, "Quote", END, BEGIN, "Quote"], ""),
    ],
)
def test_our_part_is_left_out_even_if_someone_has_deleted_one_of_its_lines(lines, kept):
    assert peoples_part("\n".join(lines)) == kept
