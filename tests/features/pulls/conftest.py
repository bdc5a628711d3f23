from dataclasses import replace

import pytest

from bot.features.pulls.commenting import Commenting
from tests.features.pulls.pull_requests import Coder, ReviewScript, routing
from tests.support import repos
from tests.support.tickets import NAMES, THREAD
from tests.support.tools import need


class Impatient(Commenting):
    timeout = 0


@pytest.fixture
def script():
    return ReviewScript()


@pytest.fixture
def coder(calc_hub, tmp_path):
    need("bwrap", "bubblewrap")
    repos.git(tmp_path, "clone", "--quiet", calc_hub.repo.path, "clone")
    return Coder(calc_hub, tmp_path / "clone")


@pytest.fixture
def team_with(start_team, calc_hub):
    """Each call starts another worker on the same database."""

    def team_with(source=None, site=None, routes=None, poll_seconds=0.001, **changes):
        source = {"github": "acme/calc", "review_pull_requests": True} | (source or {})
        project = {"channels": ["C1", "C2"], "repositories": {"calc": source}, "jira": site and "TASK"}
        routes = routes or routing()
        writes = {
            kind: Impatient() if isinstance(how, Commenting) else how for kind, how in routes.writes.items()
        }
        config = {"poll_seconds": poll_seconds}
        team = start_team(replace(routes, writes=writes), {"app": project}, site, calc_hub, config, **changes)
        team.frontend.link, team.frontend.names = THREAD, NAMES
        return team

    return team_with


@pytest.fixture
def team(team_with):
    return team_with()
