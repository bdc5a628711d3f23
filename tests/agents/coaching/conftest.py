import pytest

from tests.agents.coaching.sessions import QUICK, CoachingScript


@pytest.fixture
def script():
    return CoachingScript()


@pytest.fixture
def team(start_team):
    return start_team(QUICK)
