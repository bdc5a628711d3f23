import pytest

from bot.integrations.git.mirror import Mirror, Remote
from bot.integrations.github.forge import GitHub
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from tests.support.standins.jira import JiraStandIn


@pytest.fixture(params=["cloud", "data center"])
def site(request):
    with JiraStandIn(cloud=request.param == "cloud") as site:
        site.add_issue("TASK-1", "Export invoices")
        yield site


@pytest.fixture
def jira(site):
    return JiraTracker(JiraApi(site.url, site.email, site.token), "TASK")


@pytest.fixture
def github(hub):
    return GitHub(hub.url, hub.token, "acme/api")


@pytest.fixture
def repo(hub):
    return hub.repos["acme/api"]


@pytest.fixture
def mirror(hub, tmp_path):
    return Mirror(tmp_path / "mirror.git", Remote(f"{hub.url}/acme/api.git", hub.token))
