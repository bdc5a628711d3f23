from dataclasses import replace

import pytest

from agents.records.inquiry import Inquiry
from bot.routes import ROUTING
from tests.support.memory import MEETINGS_ONLY, MemoryScript
from tests.support.questions import AnswerScript

WITH_ANSWERS = replace(MEETINGS_ONLY, routes={**MEETINGS_ONLY.routes, Inquiry: ROUTING.routes[Inquiry]})


@pytest.fixture
def recall():
    return MemoryScript()


@pytest.fixture
def team(start_team, claude, recall):
    claude.answer = AnswerScript(recall)
    return start_team(WITH_ANSWERS)


@pytest.fixture
def modelless(team, tmp_path):
    """The same team, on a machine that lacks the similarity model."""
    config = team.engine.settings.config.model_copy(update={"similarity_model": str(tmp_path / "nowhere")})
    return team.with_engine(settings=team.engine.settings.model_copy(update={"config": config}))


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
