import pytest

from bot.cli import terminal
from bot.local import Workspace, serve
from bot.routes import ROUTING
from bot.slack.api import Api
from tests.service.company import Company


@pytest.fixture
def company(settings):
    workspace = Workspace()
    with serve(workspace) as server, terminal.engine_for(settings, ROUTING, settings.database_url) as engine:
        yield Company(workspace, Api(workspace.bot_token, server.api_url), engine)
