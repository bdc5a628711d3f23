import pytest

from tests.support.bulletins import ROUTES
from tests.support.memory import MemoryScript


@pytest.fixture
def team(clock, start_team, claude):
    claude.answer = MemoryScript()
    team = start_team(ROUTES)
    team.frontend.link = "https://slack.example/{run}"
    return team
