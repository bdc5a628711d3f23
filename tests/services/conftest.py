import subprocess

import pytest

from bot.integrations.github.forge import GitHub
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from tests.standins.github import GIT_ENVIRONMENT, GitHubStandIn
from tests.standins.jira import JiraStandIn
from tests.tools import need


@pytest.fixture(params=["cloud", "data center"])
def site(request):
    with JiraStandIn(cloud=request.param == "cloud") as site:
        site.add_issue("TASK-1", "Export invoices")
        yield site


@pytest.fixture
def jira(site):
    return JiraTracker(JiraApi(site.url, site.email, site.token), "TASK")


@pytest.fixture
def hub(tmp_path):
    """acme/api, whose branch `topic` is one commit ahead of `main`."""
    need("git", "git")
    bare = tmp_path / "api.git"
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", bare], env=GIT_ENVIRONMENT, check=True)
    with GitHubStandIn() as hub:
        git = hub.add_repo("acme/api", bare).git
        tree = git("hash-object", "-w", "-t", "tree", "/dev/null")
        git("branch", "main", git("commit-tree", tree, "-m", "First"))
        git("branch", "topic", git("commit-tree", tree, "-p", "main", "-m", "Second"))
        yield hub


@pytest.fixture
def github(hub):
    return GitHub(hub.url, hub.token, "acme/api")
