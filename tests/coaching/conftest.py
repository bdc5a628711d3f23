from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.coaching.sessions import QUICK, Coaching, Team
from tests.databases import engine_for
from tests.memory.meetings import Frontend
from tests.rhythm.conftest import clock  # noqa: F401
from tests.slack.conftest import office, start  # noqa: F401


@pytest.fixture
def script():
    return Coaching()


@pytest.fixture
def team_with(settings, claude):
    with ExitStack() as stack:

        def team_with(routing=QUICK, **changes):
            engine = stack.enter_context(engine_for(settings.model_copy(update=changes), routing))
            return Team(replace(engine, frontend=Frontend()), claude)

        yield team_with


@pytest.fixture
def team(team_with):
    return team_with()
