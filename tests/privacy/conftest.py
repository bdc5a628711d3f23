from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.settings import Config
from tests.privacy.channels import ROUTES, Slack, Team
from tests.support.databases import engine_for
from tests.support.memory import Recall
from tests.support.questions import Answering


@pytest.fixture
def script():
    return Recall()


@pytest.fixture
def team_with(settings, claude, script):
    """Each is the bot started again on one database, with C1 and C2 in one project unless told otherwise."""
    claude.answer, slack, held = Answering(script), Slack(), []

    def team_with(**project):
        config = Config(projects={"app": {"channels": ["C1", "C2"], **project}})
        engine = stack.enter_context(engine_for(settings.model_copy(update={"config": config}), ROUTES))
        slack.channels = config.projects["app"].channels
        engine = replace(engine, frontend=slack)
        for meeting in held:
            meeting.engine = engine
        return Team(engine, claude, held)

    with ExitStack() as stack:
        yield team_with


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
