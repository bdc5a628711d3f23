from contextlib import ExitStack

import pytest

from tests.workers.worker import Worker


@pytest.fixture
def hire(office, claude, tmp_path, postgres_url):
    """Starts workers side by side, and waits until Slack has them all."""
    hired = []

    def hire(number, toml="", **variables):
        sockets = office.workspace.courier.sockets + number
        for _ in range(number):
            worker = Worker(office, tmp_path / f"worker {len(hired)}", claude)
            hired.append(stack.enter_context(worker.serving(toml, DATABASE_URL=postgres_url, **variables)))
        office.wait(lambda: office.workspace.courier.sockets == sockets, 300)
        return hired[-number:]

    with ExitStack() as stack:
        yield hire
    assert [worker.log for worker in hired if "Traceback" in worker.log] == []
