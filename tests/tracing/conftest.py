from contextlib import closing
from dataclasses import dataclass, field

import pytest

from bot.cli.terminal import Terminal
from bot.engine.core import Engine
from bot.queries.memory import ProjectMemory
from bot.routes import ROUTING
from bot.store.database import Database
from bot.wiring import EXTENSIONS
from tests.slack.conftest import office, start  # noqa: F401
from tests.tracing.history import History, configured


@dataclass
class Channels(Terminal):
    """As Slack has it: a channel with guests may see only its own records."""

    settings: object
    with_guests: set = field(default_factory=set)

    def readable_in(self, channel):
        return (channel,) if channel in self.with_guests else self.settings.project(channel).channels

    def show(self, run):
        pass


@pytest.fixture
def database(settings):
    with closing(Database(settings.bot_database)) as database:
        yield database


@pytest.fixture
def engine(settings, database):
    settings = settings.model_copy(update={"config": configured("C1", "C2")})
    return Engine(database, ROUTING, settings, None, Terminal(), Channels(settings), EXTENSIONS)


@pytest.fixture
def past(database):
    return History(database, "C1")


@pytest.fixture
def memory(engine):
    return ProjectMemory(engine, "C1")
