import pytest

from bot.cli import terminal
from bot.local import Workspace, serve
from bot.routes import ROUTING
from bot.slack.api import Api
from tests.support.proposals import Obedient, Office


@pytest.fixture
def model(claude, script):
    claude.answer = Obedient(script)
    return claude.answer


@pytest.fixture
def office(settings, model, script):
    script.minutes["actions"][0]["owner"] = "Bo"
    workspace = Workspace()
    with serve(workspace) as server, terminal.engine_for(settings, ROUTING, settings.database_url) as engine:
        yield Office(workspace, Api(workspace.bot_token, server.api_url), engine, model)


@pytest.fixture
def meeting(office):
    return office.meeting()
