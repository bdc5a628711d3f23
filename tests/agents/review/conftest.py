import pytest

from tests.agents.review.local_pull import FILES, CheckerScript, LocalPull, routing
from tests.support.repos import make_repo
from tests.support.settings import one_project
from tests.support.tools import need


@pytest.fixture
def checkers(claude):
    claude.answer = CheckerScript()
    return claude.answer


@pytest.fixture
def local_pull(start_team, checkers, tmp_path):
    """Makes a repository whose pull requests are read by the named checkers, or by all."""
    need("bwrap", "bubblewrap")

    def local_pull(*names, files=FILES, **changes):
        folder = make_repo(tmp_path / "api", files)
        return LocalPull(start_team(routing(*names), one_project(api=folder), **changes).engine, folder)

    return local_pull
