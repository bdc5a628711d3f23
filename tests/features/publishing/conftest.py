from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from bot.settings import Config
from tests.support.databases import engine_for
from tests.support.publishing import Team, WithAdrs, routing
from tests.support.standins.github import GitHubStandIn


@pytest.fixture
def script():
    return WithAdrs()


@pytest.fixture
def team_with(settings, script):
    with ExitStack() as stack:

        def team_with(projects=None, **changes):
            changed = settings.model_copy(update={"config": Config(projects=projects or {}), **changes})
            return Team(stack.enter_context(engine_for(changed, routing())), script)

        yield team_with


@pytest.fixture
def local(team_with, repository):
    """Publishes to a local repository."""
    sources = {"api": {"path": repository.path}}
    return team_with({"api": {"channels": ["C1"], "repositories": sources, "publish_to": "api"}})


@pytest.fixture
def hub(repository):
    with GitHubStandIn() as hub:
        hub.add_repo("acme/api", repository.path)
        yield hub


@pytest.fixture
def on_github(team_with, hub):
    project = {"channels": ["C1"], "repositories": {"api": {"github": "acme/api"}}, "publish_to": "api"}
    return team_with({"api": project}, github_api_url=hub.url, github_token=SecretStr(hub.token))
