import pytest

from bot.cli.terminal import Terminal
from bot.engine.core import Engine, claude_for
from bot.routes import ROUTING
from bot.wiring import EXTENSIONS
from tests.rhythm.conftest import clock  # noqa: F401
from tests.slack.conftest import office, start  # noqa: F401
from tests.standups.team import Team
from tests.tracing.conftest import Channels, database  # noqa: F401
from tests.tracing.history import configured


@pytest.fixture
def team(settings, database, clock):  # noqa: F811
    settings = settings.model_copy(update={"config": configured("C1", "C2")})
    return Team(
        Engine(database, ROUTING, settings, claude_for(settings), Terminal(), Channels(settings), EXTENSIONS)
    )
