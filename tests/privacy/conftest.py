import pytest

from tests.privacy.channels import ROUTES
from tests.support.memory import MemoryScript
from tests.support.questions import AnswerScript


@pytest.fixture
def script():
    return MemoryScript()


@pytest.fixture
def team_with(start_team, claude, script):
    claude.answer = AnswerScript(script)
    return lambda **project: start_team(ROUTES, {"app": {"channels": ["C1", "C2"], **project}})


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
