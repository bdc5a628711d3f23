import pytest

from tests.support.publishing import AdrScript, routing
from tests.support.standins.github import GitHubStandIn


@pytest.fixture
def script():
    return AdrScript()


@pytest.fixture
def team_with(start_team):
    def team_with(projects=None, **how):
        team = start_team(routing(), projects or {}, **how)
        team.frontend.names = {"ana": "Ana Ruiz", "bo": "Bo Lind"}
        return team

    return team_with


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
    return team_with({"api": project}, hub=hub)
