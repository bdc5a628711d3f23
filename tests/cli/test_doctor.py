import re

import pytest
from pydantic import SecretStr

from bot.cli.doctor import examine
from bot.settings import Config
from evals.messages_api import Account
from tests.support.repos import PYTHON, make_repo
from tests.support.standins.clouds import Bedrock
from tests.support.standins.jira import SCOPES, JiraStandIn
from tests.support.standins.zoom import Zoom
from tests.support.tools import need


@pytest.fixture
def findings(slack, settings):
    def findings(config=None, urls=None, **secrets):
        tokens = {
            "slack_bot_token": slack.workspace.bot_token,
            "slack_app_token": slack.workspace.app_token,
        }
        changes = {name: SecretStr(value) for name, value in (tokens | secrets).items()} | (urls or {})
        changes |= {"slack_api_url": slack.server.api_url, "config": Config.model_validate(config or {})}
        return list(examine(settings.model_copy(update=changes)))

    return findings


@pytest.fixture
def failures(findings):
    return lambda *given, **secrets: {
        f.subject: f.says for f in findings(*given, **secrets) if f.state == "fail"
    }


@pytest.fixture
def of_github(findings, slack, hub):
    def of_github(**project):
        project |= {"channels": [slack.channel.id], "repositories": {"api": {"github": "acme/api"}}}
        found = findings({"projects": {"app": project}}, {"github_api_url": hub.url}, github_token=hub.token)
        return "\n".join(f"{f.state} {f.says}" for f in found if f.subject == "Repository api")

    return of_github


def test_a_good_set_up_passes_for_one_token_a_model(failures, claude):
    assert (failures(), [request.body["max_tokens"] for request in claude.requests]) == ({}, [1, 1, 1])


def test_a_cloud_is_checked_in_place_of_the_key(settings, claude):
    with Bedrock(claude) as cloud:
        found = next(one for one in examine(cloud.connect(settings)) if "Claude" in one.subject)
    assert (found.subject, found.state, len(cloud.requests)) == ("Claude on Bedrock", "ok", 3)
    assert "eu.anthropic.claude-" in found.says


def test_a_fault_of_the_anthropic_account_is_named_in_the_apis_words(failures, claude):
    claude.account = Account(at_spend_limit=True)
    assert "You have reached your specified" in failures()["ANTHROPIC_API_KEY"]


def test_swapped_tokens_are_each_named_with_where_to_find_the_right_one(failures, slack):
    found = failures(slack_bot_token=slack.workspace.app_token, slack_app_token=slack.workspace.bot_token)
    assert "Install App" in found["SLACK_BOT_TOKEN"]
    assert "connections:write" in found["SLACK_APP_TOKEN"]


def test_tokens_of_two_apps_are_refused_as_the_bot_would_hear_nothing(failures):
    assert (
        "app A0OTHER, but SLACK_BOT_TOKEN for A0LOCAL"
        in failures(slack_app_token="xapp-1-A0OTHER-1-a")["SLACK_APP_TOKEN"]
    )


def test_a_missing_scope_is_named_with_its_use(failures, slack):
    slack.workspace.scopes.discard("files:read")
    assert "files:read (to download transcripts)" in failures()["Slack scopes"]


def test_a_projects_channel_needs_the_bot_in_it(failures, slack):
    room = slack.workspace.add_channel("lonely", bot=False)
    assert "not in #lonely" in failures({"projects": {"app": {"channels": [room.id]}}})["Project app"]


def test_a_repository_and_jira_are_checked_with_the_sandbox(failures, slack, tmp_path):
    need("bwrap", "bubblewrap")
    repositories = {"here": {"path": make_repo(tmp_path / "here", PYTHON)}, "there": {"github": "acme/api"}}
    found = failures(
        {"projects": {"app": {"channels": [slack.channel.id], "repositories": repositories, "jira": "TASK"}}}
    )
    assert list(found) == ["Repository there", "Jira of app"]
    assert "GITHUB_TOKEN" in found["Repository there"] and "JIRA_URL" in found["Jira of app"]


def test_a_mangled_key_is_a_finding_and_no_crash(failures):
    assert list(failures(anthropic_api_key="“sk-ant”")) == ["ANTHROPIC_API_KEY"]


def test_slack_is_asked_whether_it_takes_a_real_threads_cards(findings, slack):
    def cards():
        return next(f"{f.state} {f.says}" for f in findings() if f.subject == "Slack cards")

    assert re.fullmatch(r"ok Slack accepts the ([3-9]|\d\d) messages.*", cards())
    slack.workspace.fail("blocks.validate", "invalid_blocks")
    assert re.match(r"fail .*invalid_blocks.*Upgrade", cards())
    slack.workspace.api.calls.clear()  # Or the planned refusal would fail the fixture.
    slack.workspace.fail("blocks.validate", "unknown_method")
    assert cards().startswith("note Not tested")


def test_the_documented_tokens_pass_and_nothing_is_created(of_github, hub):
    assert re.fullmatch(r"ok main.*", of_github())
    hub.fine_grained()
    assert re.fullmatch(
        r"ok main.*\nnote .*can't read checks.*\nnote .*Workflows: read and write.", of_github()
    )
    assert not hub.issues


def test_each_permission_that_a_token_lacks_is_named(of_github, hub):
    hub.scopes.remove("workflow")
    assert "note To let /ship edit .github/workflows, add the workflow scope" in of_github()
    hub.fine_grained(contents="read")
    assert re.match("fail .*Contents: read and write", of_github())
    hub.fine_grained(issues="read", pulls="read", actions=None, statuses=None)
    lacking = "Pull requests: read and write; Issues: read and write; Actions: read; Commit statuses: read"
    assert f"fail GITHUB_TOKEN lacks {lacking}." in of_github()


def test_a_repository_that_can_take_no_tickets_or_records_is_found(of_github, hub):
    repo = hub.repos["acme/api"]
    repo.has_issues = False
    assert of_github().startswith("fail Its issues are turned off")
    repo.private = False
    assert "note It is public, so no tickets are filed" in of_github()
    assert of_github(publish_to="api").startswith("fail It is public, so no records")


def test_a_scoped_jira_token_is_tried_at_the_gateway_and_its_screens_are_read(findings, slack):
    with JiraStandIn() as site:
        site.scopes = set(SCOPES)
        site.remove_field("labels")
        config = {"projects": {"app": {"channels": [slack.channel.id], "jira": "TASK"}}}
        urls = {"jira_url": site.url, "jira_email": site.email, "jira_gateway_url": site.origin}
        found = [f for f in findings(config, urls, jira_token=site.token) if f.subject == "Jira of app"]
    assert [f.state for f in found] == ["ok", "note"] and "Add Labels" in found[1].says
    assert not site.issues


def test_linear_is_checked_without_a_change_and_a_private_team_gets_a_note(findings, slack, linear):
    linear.teams["ENG"].visibility = "private"
    config = {"projects": {"app": {"channels": [slack.channel.id], "linear": "ENG"}}}
    found = findings(config, {"linear_api_url": linear.url}, linear_api_key=linear.token)
    ok, note = (f"{f.state} {f.says}" for f in found if f.subject == "Linear of app")
    assert ok == "ok Countersign in ENG (Engineering)" and note.startswith("note ENG is a private team")
    assert not linear.issues


def test_a_private_channel_that_is_not_shared_gets_a_note(findings, slack):
    room = slack.workspace.add_channel("board", private=True)

    def said(**shared):
        found = findings({"projects": {"app": {"channels": [slack.channel.id, room.id], **shared}}})
        return [f"{f.state} {f.says}" for f in found if f.subject == "Project app"][1]

    assert re.match(f'note #board is private.*add "{room.id}" to share_private', said())
    assert said(share_private=[room.id]) == "ok #board"


def test_a_missing_or_broken_folder_of_prompts_is_found(failures, slack, tmp_path):
    config = {"projects": {"app": {"channels": [slack.channel.id], "prompts": tmp_path / "prompts"}}}
    assert "prompts" in failures(config)["Prompts of app"]
    (tmp_path / "prompts" / "requirements").mkdir(parents=True)
    (tmp_path / "prompts" / "requirements" / "minutes.md").write_text(
        "Hi\n<!-- material -->\n{{ transkript }}"
    )
    assert "Did you mean transcript?" in failures(config)["Prompts of app"]


def test_a_backlog_that_has_not_been_read_is_a_note(findings, slack):
    found = findings({"projects": {"app": {"channels": [slack.channel.id], "jira": "TASK"}}})
    notes = [(f.state, f.says) for f in found if f.subject == "Backlog of app"]
    assert notes == [("note", "The issues of TASK have not been read yet.")]


def test_each_mapped_meeting_is_tried_with_its_channel(findings, slack):
    meetings = [
        {"id": "812 3456 7890", "channel": slack.channel.id},
        {"id": "abc-defg-hij", "channel": "C404"},
    ]
    with Zoom() as zoom:
        zoom.hold("81234567890")
        found = findings(
            {"meetings": meetings}, zoom.variables | {"zoom_client_secret": SecretStr(zoom.secret)}
        )
    said = {one.subject: f"{one.state} {one.says}" for one in found}
    assert said["Zoom meeting 81234567890"] == "ok “Billing sync”, 1 held in the last 30 days"
    assert said["Channel of Zoom meeting 81234567890"].startswith("ok #")
    assert said["Google Meet meeting abc-defg-hij"].startswith("fail Meet needs GOOGLE_MEET_CREDENTIALS")
    assert said["Channel of Google Meet meeting abc-defg-hij"].startswith("fail For C404")
