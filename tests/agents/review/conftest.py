from contextlib import ExitStack

import pytest

from tests.agents.review.local_pull import FILES, Desk, Panel, routing
from tests.support.architecture import keyless, with_repositories
from tests.support.databases import engine_for
from tests.support.repos import make_repo
from tests.support.tools import need


@pytest.fixture
def panel(claude):
    claude.answer = Panel()
    return claude.answer


@pytest.fixture
def desk(settings, panel, tmp_path):
    """Gives a desk with the named checkers, or with all."""
    need("bwrap", "bubblewrap")
    with ExitStack() as stack:

        def seat(*names, files=FILES, key=True):
            folder = make_repo(tmp_path / "api", files)
            project = with_repositories(settings if key else keyless(settings), api={"path": folder})
            return Desk(stack.enter_context(engine_for(project, routing(*names))), folder)

        yield seat
