import pytest

from agents.base import Failure, Unavailable
from tests.support.standins.loopback import Response

pytestmark = pytest.mark.usefixtures("as_the_ledger")


def spoil(hub, ending, fault):
    """Requests whose path ends so get this status, or no answer."""
    hub.interpose(
        lambda request, answer: fault and Response(fault) if request.path.endswith(ending) else answer()
    )


def fetch_and_push(mirror):
    base = mirror.latest()
    mirror.push(mirror.commit_files(base.commit, {"a.txt": "a"}, "Add a"), "new", base)


@pytest.mark.parametrize("ending", ["/info/refs", "/git-upload-pack", "/git-receive-pack"])
@pytest.mark.parametrize("fault", [None, 429, 502])
def test_a_remotes_outage_is_a_passing_fault_and_the_same_work_then_succeeds(hub, mirror, ending, fault):
    spoil(hub, ending, fault)
    with pytest.raises(Unavailable):
        fetch_and_push(mirror)
    spoil(hub, "nothing", None)
    fetch_and_push(mirror)
    assert hub.repos["acme/api"].git("show", "new:a.txt") == "a"


@pytest.mark.parametrize(("ending", "status"), [("/info/refs", 403), ("/git-receive-pack", 413)])
def test_a_refusal_is_not_waited_for(hub, mirror, ending, status):
    spoil(hub, ending, status)
    with pytest.raises(Failure) as caught:
        fetch_and_push(mirror)
    assert not isinstance(caught.value, Unavailable)


def test_a_remote_that_is_not_listening_is_a_passing_fault(hub, mirror):
    hub.__exit__()
    with pytest.raises(Unavailable):
        mirror.remote_head("main")
