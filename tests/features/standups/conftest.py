import pytest

from bot.cli.terminal import Terminal
from bot.engine.core import Engine, claude_for
from bot.routes import ROUTING
from bot.wiring import EXTENSIONS
from tests.features.standups.team import Team
from tests.support.frontend import Channels
from tests.support.history import configured


@pytest.fixture
def team(settings, database, clock):
    settings = settings.model_copy(update={"config": configured("C1", "C2")})
    return Team(
        Engine(database, ROUTING, settings, claude_for(settings), Terminal(), Channels(settings), EXTENSIONS)
    )
