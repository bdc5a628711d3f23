from contextlib import ExitStack

import pytest

from tests.agents.review.local_pull import FILES, CheckerScript, LocalPull, routing
from tests.support.databases import engine_for
from tests.support.repos import make_repo
from tests.support.settings import keyless, with_repositories
from tests.support.tools import need


@pytest.fixture
def checkers(claude):
    claude.answer = CheckerScript()
    return claude.answer


@pytest.fixture
def local_pull(settings, checkers, tmp_path):
    """Makes a repository whose pull requests are read by the named checkers, or by all."""
    need("bwrap", "bubblewrap")
    with ExitStack() as stack:

        def reviewed_by(*names, files=FILES, key=True):
            folder = make_repo(tmp_path / "api", files)
            project = with_repositories(settings if key else keyless(settings), api={"path": folder})
            return LocalPull(stack.enter_context(engine_for(project, routing(*names))), folder)

        yield reviewed_by
