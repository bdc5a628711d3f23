"""`countersign ship`, answered on standard input."""

from functools import partial

import pytest

from tests.support import repos
from tests.support.command import countersign
from tests.support.ship import dependency_update
from tests.support.ship.jobs import PYTHON, branches, subjects
from tests.support.ship.model import ScriptedModel
from tests.support.standins.npm_registry import serving
from tests.support.tools import need

pytestmark = pytest.mark.long


@pytest.fixture
def folder(tmp_path):
    return repos.make_repo(tmp_path / "my calc", PYTHON.files)


@pytest.fixture
def ship(tmp_path, folder, claude):
    need("bwrap", "bubblewrap")
    claude.answer = ship_model = ScriptedModel()
    ship_model.will("planner", PYTHON.plan())
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}
    return partial(countersign, tmp_path, "ship", "Add double.", "--repo", folder, **key)


def test_silence_approves_nothing_and_the_same_command_takes_the_run_up(ship, folder, claude):
    (folder / "calc.py").write_text("half-typed")
    left = ship(stdin="\n")
    assert (left.returncode, branches(folder), len(claude.requests)) == (1, [], 2)
    assert "def double" in left.stdout and "PLAN-001 is not approved" in left.stderr

    done = ship(stdin="y\n")
    assert (done.returncode, subjects(folder)) == (0, ["feat(calc): add double"])
    assert done.stdout.splitlines()[-1].endswith(f"{branches(folder)[0]} in {folder}")
    assert (folder / "calc.py").read_text() == "half-typed"
    assert repos.git(folder, "branch", "--show-current") == "trunk"


def test_a_dependency_is_shown_and_asked_about(ship, claude, folder, monkeypatch):
    need("npm", "npm")
    repos.commit(folder, dict.fromkeys(PYTHON.files) | dependency_update.FILES)
    claude.answer.replies["planner"] = [dependency_update.plan(extra="1.0.0")]
    with serving(monkeypatch) as registry:
        left = ship(stdin="", npm_config_registry=registry.url)
        assert (left.returncode, '+    "extra": "1.0.0"' in left.stdout) == (1, True)
        assert "/extra" not in registry.asked
        done = ship(stdin="y\ny\n", npm_config_registry=registry.url)
    assert (done.returncode, subjects(folder)) == (0, ["build(deps): raise dep"])


def test_no_ends_it(ship, folder):
    done = ship(stdin="n\n")
    assert (done.returncode, branches(folder), "was rejected" in done.stderr) == (1, [], True)


def test_with_no_key_or_no_repository_it_refuses_before_spending(ship, tmp_path, claude):
    for done, cause in (
        (ship(ANTHROPIC_API_KEY=""), "ANTHROPIC_API_KEY"),
        (ship("--repo", tmp_path / "nowhere"), "nowhere"),
    ):
        (line,) = done.stderr.splitlines()
        assert (done.returncode, cause in line, claude.requests) == (1, True, [])
