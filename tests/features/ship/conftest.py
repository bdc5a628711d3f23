import pytest

from tests.support import repos
from tests.support.ship.jobs import PYTHON


@pytest.fixture
def folder(tmp_path):
    return repos.make_repo(tmp_path / "calc", PYTHON.files)
