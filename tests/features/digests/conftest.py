import pytest

from tests.support.bulletins import ROUTES
from tests.support.memory import Recall


@pytest.fixture
def team(clock, start_team, claude):
    claude.answer = Recall()
    team = start_team(ROUTES)
    team.frontend.link = "https://slack.example/{run}"
    return team
