import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
import time_machine

from agents.interfaces.activity import DAY
from bot.engine.walk import WRITE
from bot.integrations.http import PATIENCE
from tests.support.standins.jira import SCOPES
from tests.support.standins.jira_screens import Field
from tests.support.standins.loopback import Response
from tests.support.tickets import action, approve_item, file_ticket, poll_tracker, requirement


def test_a_refusal_gives_jiras_reasons_field_by_field_and_retry_then_works(team, site):
    site.add_field(Field("customfield_1", "Team", "option", ("Billing",), required=True))
    case = approve_item(team, requirement())
    priority = site.screens["Story"].pop("priority")
    case.file()
    assert case.sending.state == "failed" and not site.issues
    assert "Team: Team is required; Priority: Field 'priority' cannot be set" in case.sending.says
    site.remove_field("customfield_1")
    site.add_field(priority)
    case.again(WRITE)
    assert (case.sending.state, list(site.issues)) == ("done", ["TASK-1"])


def test_a_short_rate_limit_is_waited_out_at_once(team, site):
    case = approve_item(team, requirement())
    site.limit("create", 1)
    began = time.monotonic()
    case.file()
    assert time.monotonic() - began >= 1
    assert ([one.status for one in site.sent("create")], list(site.issues)) == ([429, 201], ["TASK-1"])


def waiting(case):
    """Approves its ticket, on an engine whose steps wait, and gives the write one try."""
    case.engine = replace(case.engine, patience=DAY)
    drain, case.drain = case.drain, lambda: None
    case.file()
    case.drain = drain
    case.advance(WRITE)
    assert case.sending.waiting
    return case


def after_the_wait(case):
    with time_machine.travel(case.sending.retry_at + 1):
        case.drain()
    return case.sending.state


def test_a_long_rate_limit_makes_the_step_wait_as_asked(team, site):
    site.limit("create", 600)
    case = waiting(approve_item(team, requirement()))
    assert case.sending.retry_at - time.time() > 500
    assert (after_the_wait(case), list(site.issues)) == ("done", ["TASK-1"])


@pytest.mark.parametrize("where", ["team", "on_github"])
def test_an_outage_leaves_no_create_in_doubt_and_needs_no_click(where, request, site, hub):
    case, server = (
        approve_item(request.getfixturevalue(where), requirement()),
        site if where == "team" else hub,
    )
    server.interpose(lambda request, answer: Response(503))
    waiting(case)
    server.interpose(lambda request, answer: answer())
    assert (after_the_wait(case), len(server.issues)) == ("done", 1)


def test_a_create_whose_answer_an_outage_took_is_found_afterwards_and_not_sent_again(team, site):
    site.fail("create", "drop_after")
    site.fail("search", 503)
    case = waiting(approve_item(team, requirement()))
    assert (after_the_wait(case), len(site.sent("create"))) == ("done", 1)


def test_a_scoped_token_files_with_links_to_the_site_and_mends_those_stored_at_the_gateway(team_with, site):
    site.scopes = set(SCOPES)
    at_gateway = SimpleNamespace(url=site.gateway_url, email=site.email, token=site.token)
    team = team_with({"jira": "TASK"}, at_gateway)
    case = file_ticket(team)
    assert case.place.url == f"{site.url}/browse/TASK-1"
    poll_tracker(team)
    with team.engine.change(case.id) as run:
        run.places["TKT-001"].url = f"{site.gateway_url}/browse/TASK-1"
    poll_tracker(team)
    assert case.place.url == f"{site.url}/browse/TASK-1"


def test_a_rate_limit_that_never_ends_is_given_up_on(team, site):
    site.limit("create", 0, times=100)
    assert file_ticket(team).sending.state == "failed"
    assert len(site.sent("create")) <= PATIENCE + 2


@pytest.mark.parametrize("site", ["cloud", "data center"], indirect=True)
def test_a_lost_answer_is_found_by_its_label(team, site):
    site.fail("create", "drop_after")
    assert file_ticket(team).place.key == "TASK-1"
    assert len(site.sent("create")) == 1


def lost(team, site, how="drop_after"):
    site.lag()
    site.fail("create", how)
    case = file_ticket(team)
    assert case.sending.state == "unsure"
    return case


def test_a_lagging_search_makes_no_second_ticket_and_the_poll_settles_it(team, site):
    case = lost(team, site)
    case.again(WRITE)
    question = case.sending.id
    poll_tracker(team)
    assert (case.sending.id, case.sending.state, case.place) == (question, "unsure", None)
    site.index()
    poll_tracker(team)
    assert (case.sending.id, case.sending.state, case.place.key) == (question, "done", "TASK-1")
    assert len(site.sent("create")) == 1


def test_only_a_person_sends_again_what_never_arrived(team, site):
    case = lost(team, site, "drop_before")
    site.index()
    poll_tracker(team)
    case.again(WRITE)
    assert (case.sending.state, site.issues) == ("unsure", {})
    case.again(WRITE, insist=True)
    assert list(site.issues) == ["TASK-1"]


def test_a_search_that_fails_after_a_lost_answer_permits_no_resend(team, site):
    site.fail("create", "drop_after")
    site.fail("search", 500)
    site.lag()
    case = file_ticket(team)
    case.again(WRITE)
    assert (case.sending.state, len(site.sent("create"))) == ("unsure", 1)


@pytest.mark.parametrize("approved_first", [True, False])
def test_a_ticket_edited_while_in_doubt_updates_what_arrived(team, site, approved_first):
    case = lost(team, site)
    case.fill_in({"Title": "Hurry the export", "Priority": "High"})
    if approved_first:
        case.file()
        assert case.sending.state == "unsure"
    site.index()
    poll_tracker(team)
    case.drain()
    if not approved_first:
        assert case.place.key == "TASK-1" and not site.sent("edit")
        case.file()
    (issue,) = site.issues.values()
    assert (issue.summary, issue.fields["priority"], case.sending.state) == (
        "Hurry the export",
        "High",
        "done",
    )


@pytest.mark.parametrize("found_first", [True, False])
def test_a_revision_of_a_ticket_in_doubt_warns_and_updates_it_once_it_is_found(team, site, found_first):
    first = lost(team, site)
    second = approve_item(team, requirement("Half a minute."), revising=[first])
    assert any("TKT-001 is not known to have arrived" in one for one in second.draft.warnings)
    if found_first:
        site.index()
        poll_tracker(team)
    second.file()
    if not found_first:
        assert second.sending.state == "failed" and "TKT-001" in second.sending.says
        site.index()
        second.again(WRITE)
    assert [issue.summary for issue in site.issues.values()] == ["Do: Half a minute."]


def test_a_revision_of_a_ticket_that_never_arrived_is_filed_once_the_search_has_had_time(
    team, site, monkeypatch
):
    second = file_ticket(team, requirement("Half a minute."), revising=[lost(team, site, "drop_before")])
    assert not site.issues
    monkeypatch.setattr("bot.features.tickets.filing.SEARCH_LAG", 0)
    second.again(WRITE)
    assert second.place.key == "TASK-1"


def test_a_github_issue_has_its_assignee_and_is_found_by_listing(on_github, hub):
    for n in range(120):
        hub.add_issue("acme/api", f"Other {n}")
    hub.fail("create_issue", "drop_after")
    case = file_ticket(on_github, action())
    assert (case.place.key, len(hub.issues), hub.issues[121].assignees) == ("acme/api#121", 121, ["bolind"])
    assert "**ACT-001** (action): Write the migration." in hub.issues[121].body


def test_githubs_refusal_is_shown_and_edit_can_answer_it(on_github, hub):
    hub.repos["acme/api"].assignable = ()
    case = file_ticket(on_github, action())
    assert "(422): Validation Failed: assignees is invalid" in case.sending.says
    hub.limit("create_issue", 0)
    case.fill_in({"Assignee": "Not set"})
    case.file()
    assert [issue.assignees for issue in hub.issues.values()] == [[]]


def test_no_ticket_is_drafted_for_a_public_repository_or_sent_to_one(on_github, hub):
    case = approve_item(on_github, requirement())
    hub.repos["acme/api"].private = False
    case.file()
    assert "has become public" in case.sending.says and not hub.issues
    assert approve_item(on_github, requirement("Another.")).steps["ticket_writer"] == "idle"
    assert "meeting_text_in_public" in approve_item(on_github, action()).step("ticket_writer").says


def test_an_issue_is_not_updated_once_its_repository_is_public(on_github, hub):
    case = file_ticket(on_github)
    case.fill_in({"Title": "Secret plans"})
    hub.repos["acme/api"].private = False
    case.file()
    assert case.sending.state == "failed" and not hub.sent("edit_issue")


@pytest.mark.parametrize(("allowed", "home"), [(False, "acme/api"), (True, "acme/site")])
def test_tickets_go_to_the_first_repository_that_takes_meeting_text(team_with, hub, allowed, home):
    hub.add_repo("acme/site", hub.repos["acme/api"].path, private=False)
    site = {"github": "acme/site", "meeting_text_in_public": allowed}
    team = team_with({"repositories": {"site": site, "api": {"github": "acme/api"}}}, hub=hub)
    assert file_ticket(team).place.key == f"{home}#1"
