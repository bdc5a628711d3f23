"""Of several workers, one reads what Slack could not deliver."""

import pytest

pytestmark = pytest.mark.long


def test_one_worker_catches_up_and_another_takes_over_when_it_dies(slack, start_workers):
    workspace, workers = slack.workspace, start_workers(2)
    slack.wait(lambda: any("Caught up" in worker.log for worker in workers))
    workspace.drop_sockets()
    first = slack.drop(b"", "first.vtt")
    workspace.lose_events()
    workspace.recover()
    first.says("empty")
    slack.wait(lambda: workspace.courier.sockets == 2)
    (leader,) = [worker for worker in workers if "Caught up" in worker.log]

    workspace.drop_sockets()
    second = slack.drop(b"", "second.vtt")
    workspace.lose_events()
    leader.process.kill()
    second.says("empty")
    assert (len(first.messages), len(second.messages)) == (1, 1)
