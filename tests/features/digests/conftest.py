from dataclasses import replace

import pytest

from bot.settings import Config
from tests.support.bulletins import ROUTES, Frontend, Rhythm
from tests.support.databases import engine_for
from tests.support.memory import Recall


@pytest.fixture
def team(clock, settings, claude):
    claude.answer = Recall()
    config = Config(projects={"app": {"channels": ["C1", "C2"]}})
    with engine_for(settings.model_copy(update={"config": config}), ROUTES) as engine:
        frontend = Frontend()
        yield Rhythm(replace(engine, frontend=frontend, queue=frontend), claude)
