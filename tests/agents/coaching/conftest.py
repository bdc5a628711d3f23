import pytest

from tests.agents.coaching.sessions import QUICK, Coaching


@pytest.fixture
def script():
    return Coaching()


@pytest.fixture
def team(start_team):
    return start_team(QUICK)
