import pytest

from tests.cli.inbox.meetings import Comparing


@pytest.fixture
def script():
    return Comparing()
