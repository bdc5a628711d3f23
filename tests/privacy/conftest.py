import pytest

from tests.privacy.channels import ROUTES
from tests.support.memory import Recall
from tests.support.questions import Answering


@pytest.fixture
def script():
    return Recall()


@pytest.fixture
def team_with(start_team, claude, script):
    claude.answer = Answering(script)
    return lambda **project: start_team(ROUTES, {"app": {"channels": ["C1", "C2"], **project}})


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
