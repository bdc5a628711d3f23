from dataclasses import replace

import pytest
from pydantic import SecretStr

from bot.integrations.listings import Listed, github_repositories, jira_projects, linear_teams
from tests.support.standins.linear import Team


def test_every_repository_that_may_be_pushed_to_is_listed(settings, hub):
    api = hub.repos["acme/api"]
    hub.repos |= {f"acme/r{n}": replace(api, name=f"acme/r{n}", private=False) for n in range(120)}
    hub.repos["acme/r7"].can_push = False
    given = {"github_api_url": hub.url, "github_token": SecretStr(hub.token)}
    found = list(github_repositories(settings.model_copy(update=given)))
    assert (len(found), found[0]) == (120, Listed("acme/api", "private"))
    assert Listed("acme/r99", "public") in found and Listed("acme/r7", "public") not in found


@pytest.mark.parametrize("site", ["cloud", "data center"], indirect=True)
def test_every_jira_project_is_listed(settings, site):
    for n in range(120):
        site.add_issue(f"P{n}-1", "First")
    given = {"jira_url": site.url, "jira_email": site.email, "jira_token": SecretStr(site.token)}
    found = list(jira_projects(settings.model_copy(update=given)))
    assert (len(set(found)), found[-1]) == (121, Listed("TASK", "Task"))


def test_every_linear_team_that_can_be_seen_is_listed(settings, linear):
    linear.teams |= {f"T{n}": Team(f"T{n}") for n in range(120)} | {"HR": Team("HR", "private", member=False)}
    given = {"linear_api_url": linear.url, "linear_api_key": SecretStr(linear.token)}
    keys = [one.key for one in linear_teams(settings.model_copy(update=given))]
    assert keys == ["ENG", *(f"T{n}" for n in range(120))]
