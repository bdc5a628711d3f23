from dataclasses import replace

import pytest

from agents.records.inquiry import Inquiry
from bot.routes import ROUTING
from bot.settings import Config
from tests.support.databases import engine_for
from tests.support.memory import MEETINGS_ONLY, Frontend, Recall, Team
from tests.support.questions import Answering

WITH_ANSWERS = replace(MEETINGS_ONLY, routes={**MEETINGS_ONLY.routes, Inquiry: ROUTING.routes[Inquiry]})


@pytest.fixture
def recall():
    return Recall()


@pytest.fixture
def team(settings, claude, recall):
    claude.answer = Answering(recall)
    with engine_for(settings, WITH_ANSWERS) as engine:
        yield Team(replace(engine, frontend=Frontend()), claude)


@pytest.fixture
def modelless(team, tmp_path):
    """The same team, on a machine that lacks the similarity model."""
    config = Config(similarity_model=str(tmp_path / "nowhere"))
    settings = team.engine.settings.model_copy(update={"config": config})
    return replace(team, engine=replace(team.engine, settings=settings))


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
