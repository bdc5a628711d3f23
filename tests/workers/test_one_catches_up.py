"""Of several workers, one reads what Slack could not deliver."""

import pytest

pytestmark = pytest.mark.long


def test_one_worker_catches_up_and_another_takes_over_when_it_dies(office, hire):
    workspace, workers = office.workspace, hire(2)
    office.wait(lambda: any("Caught up" in worker.log for worker in workers))
    workspace.drop_sockets()
    first = office.drop(b"", "first.vtt")
    workspace.lose_events()
    workspace.recover()
    first.says("empty")
    office.wait(lambda: workspace.courier.sockets == 2)
    (leader,) = [worker for worker in workers if "Caught up" in worker.log]

    workspace.drop_sockets()
    second = office.drop(b"", "second.vtt")
    workspace.lose_events()
    leader.process.kill()
    second.says("empty")
    assert (len(first.messages), len(second.messages)) == (1, 1)
