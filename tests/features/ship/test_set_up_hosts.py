"""`/ship` for a repository whose set-up needs a host, through the running bot."""

import socket

import pytest

from tests.support import repos
from tests.support.ship.jobs import PYTHON, approve_plan, configured, ship, status, subjects
from tests.support.standins.sites import Site, serving

pytestmark = pytest.mark.long


def fetching(url):
    return [f"python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' {url}"]


@pytest.fixture
def folder(tmp_path, ship_model):
    return repos.make_repo(tmp_path / "calc", PYTHON.files)


def test_the_failure_names_the_host_and_retry_works_once_it_is_allowed(slack, start, folder):
    with serving(Site()) as site:
        site.pages["/"] = b"1"
        source = {"path": folder, "setup": fetching(site.url)}
        start(config=configured(slack, source))
        thread = ship(slack)
        failed = thread.says(f"It tried to reach {site.address}")
        assert "setup_hosts" in failed.words and site.connections == 0
        start(config=configured(slack, source | {"setup_hosts": [site.address]}))
        slack.ana.click(failed, "Retry")
        approve_plan(thread)
        thread.says("is ready for a person to review")
    assert subjects(folder) == ["feat(calc): add double"]


def test_a_host_that_is_down_makes_the_step_wait(slack, start, folder):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        source = {"path": folder, "setup": fetching(f"http://{address}"), "setup_hosts": [address]}
        start(config=configured(slack, source))
        thread = ship(slack)
        assert "by itself" in status(thread, f"Set-up could not reach {address}").words
