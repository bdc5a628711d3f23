from contextlib import closing

import pytest

from bot.cli.terminal import Terminal
from bot.engine.core import Engine, claude_for
from bot.routes import ROUTING
from bot.settings import Config
from bot.store.database import Database
from bot.wiring import EXTENSIONS
from tests.features.experiments.experiments import Lab
from tests.support.frontend import Channels


@pytest.fixture
def lab(settings):
    """C1 and C2 are one project, and C3 is another."""
    config = Config.model_validate({"projects": {"app": {"channels": ["C1", "C2"]}}})
    settings = settings.model_copy(update={"config": config})
    with closing(Database(settings.bot_database)) as database:
        yield Lab(
            Engine(
                database, ROUTING, settings, claude_for(settings), Terminal(), Channels(settings), EXTENSIONS
            )
        )
