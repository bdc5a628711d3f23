import json
import socket

import pytest

from tests.support.command import countersign
from tests.support.repos import commit, git, make_repo
from tests.support.ship.plans import FILES, UNITTEST
from tests.support.tools import need

BROKEN = {"invoice.py": "def count(prices):\n    return 0\n"}


@pytest.fixture
def check(tmp_path):
    need("bwrap", "bubblewrap")

    def run(*options, checks=None):
        if checks:
            (tmp_path / "countersign.toml").write_text(
                '[projects.a]\nchannels = ["C1"]\n[projects.a.repositories.app]\n'
                f'path = "app"\nsetup = ["echo ready"]\nchecks = {json.dumps(checks)}\n'
            )
        return countersign(tmp_path, "check-repo", "app", *options)

    return run


def test_it_checks_the_commit_that_is_checked_out_though_detached(tmp_path, check):
    app = make_repo(tmp_path / "app", FILES)
    sound = git(app, "rev-parse", "HEAD")
    commit(app, BROKEN)
    git(app, "checkout", "--detach", sound)
    done = check("--json", checks=[UNITTEST])
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["tests_run"], report["cause"]) == (
        0,
        "passed",
        1,
        None,
    )
    assert (report["commit"], report["checks"][0]["command"]) == (sound, UNITTEST)
    assert "echo ready" in report["setup"]
    assert f"Checking HEAD at {sound[:12]}" in done.stderr


@pytest.mark.long
def test_a_missing_linter_does_not_keep_a_failing_test_from_being_named(tmp_path, check):
    make_repo(tmp_path / "app", FILES | BROKEN)
    done = check(checks=["no-such-lint", UNITTEST])
    assert done.returncode == 1
    assert "Lint: no-such-lint: could not run" in done.stdout
    assert "failed, 1 test ran." in done.stdout
    assert "failed on test_count" in done.stdout


@pytest.mark.long
@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("socket.getaddrinfo('prices.invalid', 80)", "tried to use the network"),
        ("""self.fail("BrowserType.launch: Executable doesn't exist")""", "need a browser"),
    ],
)
def test_a_test_that_fails_for_what_the_sandbox_lacks_is_said_to(tmp_path, check, body, said):
    fetches = f"import socket, unittest\nclass Prices(unittest.TestCase):\n    def test_fetch(self): {body}\n"
    make_repo(tmp_path / "app", FILES | {"test_prices.py": fetches})
    report = json.loads(check("--json", checks=[UNITTEST]).stdout)
    assert (report["verdict"], report["tests_run"]) == ("failed", 2)
    assert said in report["cause"]


@pytest.mark.long
def test_an_index_that_does_not_answer_is_named_in_the_report(tmp_path):
    need("bwrap", "bubblewrap")
    make_repo(tmp_path / "app", FILES | {"requirements.txt": "prices"})
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        (config := tmp_path / "pip.conf").write_text(
            f"[install]\nindex-url = http://{address}/simple\nextra-index-url =\nconstraint =\nfind-links =\n"
        )
        done = countersign(tmp_path, "check-repo", "app", "--json", PIP_CONFIG_FILE=str(config))
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["tests_run"]) == (1, "could not run", None)
    assert f"could not reach {address}" in report["cause"] and "mirror" in report["cause"]


def test_tests_that_can_not_start_are_reported_with_the_error_behind_the_first(tmp_path, check):
    make_repo(tmp_path / "app", {"log": "Error: no worker started\nCaused by: TypeError: too old\n"})
    assert "It says: TypeError: too old." in check(checks=["cat log; false"]).stdout


def test_a_repository_without_tests_needs_no_configuration_to_be_told_so(tmp_path, check):
    make_repo(tmp_path / "app", {"README": ""})
    done = check("--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["tests_run"]) == (1, "no tests", None)
    assert "`checks`" in report["cause"]


def test_a_folder_with_nothing_to_check_is_refused(tmp_path, check):
    (tmp_path / "app").mkdir()
    assert "is not a git repository" in check().stderr
    git(tmp_path / "app", "init")
    done = check("--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "has no commit yet" in done.stderr
