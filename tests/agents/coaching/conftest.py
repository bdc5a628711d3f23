from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.agents.coaching.sessions import QUICK, Coaching, Team
from tests.support.databases import engine_for
from tests.support.memory import Frontend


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
