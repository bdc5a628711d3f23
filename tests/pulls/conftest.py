from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.cli import terminal
from bot.features.pulls.commenting import Commenting
from tests import repos
from tests.pulls.shop import Channels, Coder, Reviewing, Shop, routing
from tests.slack.conftest import hub, office, start  # noqa: F401
from tests.standins.jira import JiraStandIn
from tests.tickets.team import connected
from tests.tools import need


class Impatient(Commenting):
    timeout = 0


@pytest.fixture
def script():
    return Reviewing()


@pytest.fixture
def coder(hub, tmp_path):  # noqa: F811
    need("bwrap", "bubblewrap")
    repos.git(tmp_path, "clone", "--quiet", hub.repo.path, "clone")
    return Coder(hub, tmp_path / "clone")


@pytest.fixture
def site():
    with JiraStandIn() as site:
        yield site


@pytest.fixture
def shop_with(settings, hub):  # noqa: F811
    """Each shop is another worker on the same database."""

    def shop_with(source=None, site=None, routes=None, poll_seconds=0.001, **changes):
        source = {"github": "acme/calc", "review_pull_requests": True} | (source or {})
        project = {"channels": ["C1", "C2"], "repositories": {"calc": source}, "jira": site and "TASK"}
        ready = connected(settings, {"app": project}, site, hub)
        changes["config"] = ready.config.model_copy(update={"poll_seconds": poll_seconds})
        routes = routes or routing()
        writes = {
            kind: Impatient() if isinstance(how, Commenting) else how for kind, how in routes.writes.items()
        }
        url = settings.database_url or f"sqlite:///{settings.home / 'terminal.db'}"
        engine = terminal.engine_for(ready.model_copy(update=changes), replace(routes, writes=writes), url)
        return Shop(replace(stack.enter_context(engine), frontend=Channels()))

    with ExitStack() as stack:
        yield shop_with


@pytest.fixture
def shop(shop_with):
    return shop_with()
