import pytest
from pydantic import SecretStr

from bot.doctor import examine
from bot.settings import Config
from tests.repos import PYTHON, make_repo
from tests.tools import need


@pytest.fixture
def failures(office, settings):
    def failures(config=None, **secrets):
        tokens = {
            "slack_bot_token": office.workspace.bot_token,
            "slack_app_token": office.workspace.app_token,
        }
        changes = {name: SecretStr(value) for name, value in (tokens | secrets).items()}
        changes |= {"slack_api_url": office.server.api_url, "config": Config.model_validate(config or {})}
        return {f.subject: f.says for f in examine(settings.model_copy(update=changes)) if f.state == "fail"}

    return failures


def test_a_good_set_up_passes_at_no_cost(failures, claude):
    assert (failures(), claude.requests) == ({}, [])


def test_swapped_tokens_are_each_named_with_where_to_find_the_right_one(failures, office):
    found = failures(slack_bot_token=office.workspace.app_token, slack_app_token=office.workspace.bot_token)
    assert "Install App" in found["SLACK_BOT_TOKEN"]
    assert "connections:write" in found["SLACK_APP_TOKEN"]


def test_a_missing_scope_is_named_with_its_use(failures, office):
    office.workspace.scopes.discard("files:read")
    assert "files:read (to download transcripts)" in failures()["Slack scopes"]


def test_a_projects_channel_needs_the_bot_in_it(failures, office):
    room = office.workspace.add_channel("lonely", bot=False)
    assert "not in #lonely" in failures({"projects": {"app": {"channels": [room.id]}}})["Project app"]


def test_a_repository_and_jira_are_checked_with_the_sandbox(failures, office, tmp_path):
    need("bwrap", "bubblewrap")
    repositories = {"here": {"path": make_repo(tmp_path / "here", PYTHON)}, "there": {"github": "acme/api"}}
    found = failures(
        {"projects": {"app": {"channels": [office.channel.id], "repositories": repositories, "jira": "TASK"}}}
    )
    assert list(found) == ["Repository there", "Jira of app"]
    assert "GITHUB_TOKEN" in found["Repository there"] and "JIRA_URL" in found["Jira of app"]


def test_a_mangled_key_is_a_finding_and_no_crash(failures):
    assert list(failures(anthropic_api_key="“sk-ant”")) == ["ANTHROPIC_API_KEY"]
