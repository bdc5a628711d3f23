from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.settings import Config
from tests.support.databases import engine_for
from tests.support.memory import MEETINGS_ONLY, Frontend, Recall, Team


@pytest.fixture
def script():
    return Recall()


@pytest.fixture
def team_with(settings, claude):
    with ExitStack() as stack:

        def team_with(model=None, **changes):
            changes |= {"config": Config(similarity_model=str(model))} if model else {}
            engine = stack.enter_context(engine_for(settings.model_copy(update=changes), MEETINGS_ONLY))
            return Team(replace(engine, frontend=Frontend()), claude)

        yield team_with


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
