import datetime as dt
from dataclasses import replace

import pytest
import time_machine

from bot.settings import Config
from tests.databases import engine_for
from tests.memory.meetings import Recall
from tests.rhythm.clock import Clock
from tests.rhythm.team import ROUTES, Frontend, Rhythm
from tests.slack.conftest import bot, office, start, thread  # noqa: F401


@pytest.fixture
def clock():
    """It starts on Monday 2 March 2026 at 07:00 UTC, and runs on between jumps."""
    with time_machine.travel(dt.datetime(2026, 3, 2, 7, tzinfo=dt.UTC).timestamp()) as traveller:
        yield Clock(traveller)


@pytest.fixture
def team(clock, settings, claude):
    claude.answer = Recall()
    config = Config(projects={"app": {"channels": ["C1", "C2"]}})
    with engine_for(settings.model_copy(update={"config": config}), ROUTES) as engine:
        frontend = Frontend()
        yield Rhythm(replace(engine, frontend=frontend, queue=frontend), claude)
