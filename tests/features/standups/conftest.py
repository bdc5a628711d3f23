import pytest

from tests.features.standups.standup import ChannelStandup
from tests.support.history import configured


@pytest.fixture
def team(start_team, clock):
    return start_team(projects=configured("C1", "C2").projects)


@pytest.fixture
def standup(team):
    return ChannelStandup(team.engine)
