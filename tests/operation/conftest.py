import pytest

from tests.operation.worker import Worker
from tests.rhythm.conftest import clock, team  # noqa: F401
from tests.sandbox.conftest import home, project  # noqa: F401
from tests.slack.conftest import coordinator, office, process, start  # noqa: F401


@pytest.fixture
def worker(process, tmp_path):  # noqa: F811
    """Starts `countersign serve`, each time with a data folder of its own unless it is given one."""
    started = []

    def worker(*arguments, folder=None, **variables):
        folder = folder or tmp_path / f"worker{len(started)}"
        variables = process.variables | {"ANTHROPIC_API_KEY": "sk-ant-dummy"} | variables
        started.append(Worker(folder, arguments, variables))
        return started[-1]

    yield worker
    for one in started:
        one.running.kill()
        one.running.communicate()
