import pytest

from tests.support.memory import MEETINGS_ONLY, MemoryScript


@pytest.fixture
def script():
    return MemoryScript()


@pytest.fixture
def team_with(start_team):
    def team_with(model=None, **changes):
        return start_team(MEETINGS_ONLY, config={"similarity_model": str(model)} if model else {}, **changes)

    return team_with


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
