import pytest

from tests.features.experiments.experiments import ExperimentTeam


@pytest.fixture
def team(start_team, claude):
    """C1 and C2 are one project, and C3 is another."""
    return ExperimentTeam(start_team().engine, claude)
