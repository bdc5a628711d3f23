from contextlib import ExitStack

import pytest

from bot import terminal
from bot.routes import ROUTING
from tests.services.conftest import hub  # noqa: F401
from tests.tickets.conftest import site  # noqa: F401
from tests.tickets.team import connected


@pytest.fixture
def engine_with(settings):
    def engine_with(project=(), site=None, hub=None, **changes):  # noqa: F811
        ready = connected(settings, {"app": {"channels": ["C1", "C2"], **dict(project)}}, site, hub)
        return stack.enter_context(terminal.engine_for(ready.model_copy(update=changes), ROUTING))

    with ExitStack() as stack:
        yield engine_with
