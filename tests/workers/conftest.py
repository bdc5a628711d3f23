from contextlib import ExitStack

import pytest

from tests.workers.worker import Worker


@pytest.fixture
def start_workers(slack, claude, tmp_path, postgres_url):
    """Starts workers side by side, and waits until Slack has them all."""
    started = []

    def start_workers(number, toml="", **variables):
        sockets = slack.workspace.courier.sockets + number
        for _ in range(number):
            worker = Worker(slack, tmp_path / f"worker {len(started)}", claude)
            started.append(stack.enter_context(worker.serving(toml, DATABASE_URL=postgres_url, **variables)))
        slack.wait(lambda: slack.workspace.courier.sockets == sockets, 300)
        return started[-number:]

    with ExitStack() as stack:
        yield start_workers
    assert [worker.log for worker in started if "Traceback" in worker.log] == []
