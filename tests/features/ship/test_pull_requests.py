"""`/ship` from a ticket to a merged pull request, through the real Jira, GitHub and git clients."""

import hashlib
import hmac

import httpx2
import pytest
from pydantic import SecretStr

from tests.support.meeting import AUDITED, TIMELY
from tests.support.ship.jobs import approve_plan, fix, ship, status

READY = "is ready for a person to review"


@pytest.mark.long
def test_a_ticket_goes_all_the_way_to_a_merge(
    slack, connect, calc_hub, jira, ship_model, claude, settings, caplog
):
    connect()
    trunk = calc_hub.repo.tip("trunk")
    thread = ship(slack, f"{jira.url}/browse/TASK-7")
    approve_plan(thread)
    (link,) = thread.says(READY).links
    (pull,) = calc_hub.pulls
    assert (pull.draft, pull.labels, pull.base, calc_hub.repo.tip("trunk")) == (
        True,
        ["needs-human-review"],
        "trunk",
        trunk,
    )
    assert all(
        part in pull.body
        for part in ("TASK-7", "approved by Ana Ruiz", "Add double", "**Passed**", "## Cost")
    )
    assert "Negatives too." in ship_model.requests["planner"][0].user
    issue = jira.issues["TASK-7"]
    assert ([each["object"]["url"] for each in issue.remote_links], issue.status) == ([link], "In Review")
    slack.bo.command(slack.channel, "/ship task-7")
    slack.told(slack.bo, "already under way")

    first, issue.status = pull.sha, "In Progress"
    calc_hub.comment(pull.number, "Add my miner.", "stranger[bot]", "NONE")
    calc_hub.review_comment(pull.number, "Name the <!channel> factor.", "calc.py", 6)
    calc_hub.fail_check(pull.number, "lint")
    card = thread.card("Name the <!channel> factor.", "lint")
    assert ("miner" in card, len(ship_model.requests["implementer"])) == (False, 0)
    ship_model.will("implementer", fix(1))
    pull.title, pull.body = "A person's title", f"A person's words.\n{pull.body}"
    thread.click(slack.ana, "Reject", "feat(calc)")
    thread.card("Name the", "Stale")
    thread.click(slack.bo, "Fix these", "Name the")
    slack.told(slack.bo, "withdrawn or revised")
    thread.card("feat(calc)", "Reopen")
    thread.click(slack.ana, "Reopen", "feat(calc)")
    slack.wait(lambda: "Stale" not in thread.words)
    thread.click(slack.bo, "Fix these", "Name the")
    thread.says(f"PR-002 {READY}")
    assert (len(calc_hub.pulls), calc_hub.repo.git("rev-parse", f"{pull.sha}^")) == (1, first)
    assert (len(ship_model.requests["reviewer"]), "FBK-002" in thread.words) == (2, False)
    assert (issue.status, pull.title) == ("In Progress", "A person's title")
    assert pull.body.startswith("A person's words.") and pull.sha[:7] in pull.body
    thread.click(slack.ana, "Open", "TST-001")
    slack.ana.click(slack.wait(lambda: slack.ana.modal), "Reject")
    slack.wait(lambda: "FBK-001 has been approved since" in slack.ana.modal.words)

    calc_hub.merge(pull.number)
    thread.says("was merged")
    status(thread, "was merged")
    stored = b"".join(
        path.read_bytes()
        for path in settings.home.rglob("*")
        if path.is_file() and "site-packages" not in path.parts
    )
    seen = repr([[r.body for r in claude.requests], slack.workspace.calls, pull.body, caplog.text, stored])
    assert (calc_hub.token in seen, jira.token in seen) == (False, False)


@pytest.mark.long
def test_a_lost_answer_opens_one_pull_request_and_a_signed_webhook_hastens_the_poll(slack, connect, calc_hub):
    address = connect(poll_seconds=3600, github_webhook_secret=SecretStr("hush")).split()[-1]
    issue = calc_hub.add_issue("acme/calc", "Doubling", "We need double().")
    calc_hub.fail("open_pull", "drop_after")
    thread = ship(slack, f"calc #{issue.number}")
    approve_plan(thread)
    thread.says(READY)
    (pull,) = calc_hub.pulls
    assert pull.labels == ["needs-human-review"]

    def knock(secret):
        signature = {"X-Hub-Signature-256": "sha256=" + hmac.new(secret, b"{}", hashlib.sha256).hexdigest()}
        return httpx2.post(
            f"{address}/github/events", content=b"{}", headers=signature, trust_env=False
        ).status_code

    calc_hub.close(pull.number)
    assert (knock(b"guess"), "closed" in thread.words) == (401, False)
    assert knock(b"hush") == 202
    thread.says("closed unmerged")


def test_only_the_projects_own_tickets_can_be_named(slack, connect, jira, calc_hub):
    connect()
    for words, cause in (
        ("HR-1", "its Jira project is TASK"),
        (f"{jira.url}/browse/HR-1 please", "its Jira project is TASK"),
        ("https://elsewhere.example/browse/TASK-7", "not a link to an issue of this project"),
        (f"{calc_hub.url}/acme/payroll/issues/1", "not one of this project's repositories"),
        ("TASK-404", "TASK-404"),
    ):
        slack.ana.command(slack.channel, f"/ship {words}")
        assert cause in slack.told(slack.ana, f"You asked for: {words}").words
    assert not any("HR-1" in request.path for request in jira.requests)
    status(ship(slack, "UTF-8 names break the export"), "UTF-8 names break the export")


@pytest.mark.long
def test_an_approved_requirement_ships_from_its_card_until_it_is_withdrawn(slack, connect, ship_model):
    connect()
    meeting = slack.meeting()
    assert "Ship" not in str(meeting.says(TIMELY).blocks)
    for text in (TIMELY, AUDITED):
        meeting.click(slack.ana, "Approve", text)
    meeting.card("REQ-002  ·", "Approved")
    meeting.click(slack.ana, "Ship", "REQ-001  ·")
    (head,) = slack.wait(lambda: slack.workspace.messages(slack.channel)[1:])
    thread = type(meeting)(slack, head.channel, head.ts)
    plan = thread.says("Spent so far")
    material = ship_model.requests["planner"][0].user
    assert (TIMELY in material, f"REQ-002: {AUDITED}" in material, "encrypted" in material) == (
        True,
        True,
        False,
    )
    meeting.click(slack.ana, "Withdraw", "REQ-001  ·")
    slack.ana.click(plan, "Approve")
    slack.told(slack.ana, "REQ-001, which this was built on")
    status(thread, "On hold, as REQ-001")
    assert ship_model.requests["implementer"] == []


def test_meeting_text_reaches_neither_a_public_repository_nor_another_channel_with_guests(
    slack, connect, calc_hub, ship_model
):
    staff = slack.workspace.add_channel("staff", members=[slack.ana])
    connect(channels=[staff.id])
    meeting = slack.meeting(channel=staff)
    meeting.click(slack.ana, "Approve", TIMELY)
    slack.ana.command(slack.channel, "/ship REQ-001")
    slack.told(slack.ana, "no approved requirement REQ-001 that this channel can see")

    calc_hub.repo.private = False
    slack.ana.command(staff, "/ship REQ-001")
    slack.told(slack.ana, "meeting_text_in_public")
    slack.ana.command(staff, "/ship Make the export finish sooner, as REQ-001 says")
    (request,) = slack.wait(lambda: ship_model.requests["planner"])
    assert "60 seconds" not in request.user


@pytest.mark.long
def test_a_repository_that_has_become_public_gets_no_meeting_text(slack, connect, calc_hub):
    connect()
    slack.meeting().click(slack.ana, "Approve", TIMELY)
    thread = ship(slack, "REQ-001")
    thread.says("Spent so far")
    calc_hub.repo.private = False
    approve_plan(thread)
    thread.says("has become public")
    assert (calc_hub.pulls, calc_hub.repo.git("branch", "--format=%(refname:short)")) == ([], "trunk")


@pytest.mark.long
def test_rejecting_a_commit_while_feedback_is_being_fixed_pushes_nothing(
    slack, connect, calc_hub, ship_model
):
    connect()
    thread = ship(slack, "TASK-7")
    approve_plan(thread)
    thread.says(READY)
    (pull,) = calc_hub.pulls
    pushed = pull.sha
    calc_hub.comment(pull.number, "Name the factor.")
    ship_model.will("implementer", [("run", {"command": "sleep 60"})])
    thread.click(slack.bo, "Fix these", "Name the")
    slack.wait(lambda: len(ship_model.requests["implementer"]) == 1)
    thread.click(slack.ana, "Reject", "feat(calc)")
    status(thread, "Stopped, as COM-001 was rejected")
    assert (pull.sha, len(ship_model.requests["reviewer"])) == (pushed, 1)


def test_a_token_that_may_not_push_is_refused_before_anything_is_spent(slack, connect, calc_hub, claude):
    calc_hub.fine_grained(contents="read")
    connect()
    slack.ana.command(slack.channel, "/ship TASK-7")
    slack.told(slack.ana, "Contents: read and write")
    assert not claude.requests


@pytest.mark.long
def test_a_task_outlasts_an_outage_and_a_typed_credential_is_masked(slack, connect, jira, ship_model, claude):
    token = "ghp_" + "a1B2" * 9
    jira.fail("issue", 503, times=2)
    connect()
    thread = ship(slack, f"TASK-7 Sign in with {token}")
    thread.card("Spent so far")
    assert "Sign in with [secret]" in ship_model.requests["planner"][0].user
    assert not any(token in request.user for request in claude.requests)
