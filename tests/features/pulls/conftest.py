from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.cli import terminal
from bot.features.pulls.commenting import Commenting
from tests.support import repos
from tests.support.pulls import Channels, Coder, Reviewing, Shop, routing
from tests.support.tickets import connected
from tests.support.tools import need


class Impatient(Commenting):
    timeout = 0


@pytest.fixture
def script():
    return Reviewing()


@pytest.fixture
def coder(calc_hub, tmp_path):
    need("bwrap", "bubblewrap")
    repos.git(tmp_path, "clone", "--quiet", calc_hub.repo.path, "clone")
    return Coder(calc_hub, tmp_path / "clone")


@pytest.fixture
def shop_with(settings, calc_hub):
    """Each shop is another worker on the same database."""

    def shop_with(source=None, site=None, routes=None, poll_seconds=0.001, **changes):
        source = {"github": "acme/calc", "review_pull_requests": True} | (source or {})
        project = {"channels": ["C1", "C2"], "repositories": {"calc": source}, "jira": site and "TASK"}
        ready = connected(settings, {"app": project}, site, calc_hub)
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
