import pytest

from tests.features.builds.merging import CheckerScript
from tests.features.pulls import conftest as pulls

coder, team_with = pulls.coder, pulls.team_with


@pytest.fixture
def script():
    return CheckerScript()
