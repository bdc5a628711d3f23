"""What only a container has. The other files' tests run in one too."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from agents.base import Failure
from bot.sandbox import self_test
from bot.sandbox.base import Sandbox
from bot.sandbox.container import Container
from bot.settings import Limits
from tests.support.command import countersign
from tests.support.container_engines import real_engine
from tests.support.repos import make_repo
from tests.support.ship.jobs import PYTHON, subjects
from tests.support.ship.model import ScriptedModel

pytestmark = pytest.mark.long


@pytest.fixture
def sandbox(monkeypatch):
    return real_engine(monkeypatch)


@pytest.fixture
def backend(sandbox, home):
    return Container.find(sandbox.backend, sandbox.image, home)


def test_any_bytes_go_in_and_come_out_whole(backend, home):
    data = b"\x10\x11" + random.Random(1).randbytes(5_000_000)
    assert Sandbox(backend, home, Limits(), lambda: True).run("cat", stdin=data).out == data


def test_the_limits_are_hard_and_are_named(backend, home, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(started_in := tmp_path_factory.mktemp("started-in"))
    box = Sandbox(backend, home, Limits(memory_mb=256), lambda: True)
    ended = box.run("python3 -c 'x = b\"x\" * 400_000_000; print(1)'")
    assert (ended.out, ended.stopped) == (b"", "it used over 256 MB of memory")
    assert list(started_in.iterdir()) == []
    threads = "[t.Thread(target=time.sleep, args=[60], daemon=True).start() for _ in range(2100)]"
    ended = box.run(f"python3 -c 'import time, threading as t; {threads}'")
    assert ended.stopped == "it started over 2048 processes and threads"


@pytest.mark.parametrize("moment", [1, 2, 6])
def test_cancel_leaves_no_container_however_early(backend, home, moment):
    names, looks = set(), iter([True] * moment)

    def alive():
        names.update(f"countersign-{folder.name}" for folder in home.glob("benches/*/"))
        return next(looks, False)

    with pytest.raises(Failure, match="was stopped"):
        Sandbox(backend, home, Limits(), alive).run("sleep 60")
    (name,) = names
    listing = [backend.engine.program, "ps", "--all", "--format", "{{.Names}}"]
    assert name not in subprocess.check_output(listing, text=True)


@pytest.mark.parametrize(
    ("dropped", "says"),
    [
        ("--cap-drop=*", "capabilities are kept"),
        ("--security-opt=no-new*", "privileges can be gained"),
        ("--read-only", "root is not read-only"),
        ("--user*", "runs as root"),
        ("--memory*", "memory has no limit"),
    ],
)
def test_the_self_test_refuses_an_engine_that_ignores_an_option(
    sandbox, home, tmp_path, monkeypatch, dropped, says
):
    (wrapper := tmp_path / sandbox.backend).write_text(
        f'#!/bin/bash\nfor a; do [[ $a == {dropped} ]] || kept+=("$a"); done\n'
        f'exec {shutil.which(sandbox.backend)} "${{kept[@]}}"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(Failure, match=says):
        self_test(sandbox, home)


def test_a_task_is_shipped_with_pytest_run_in_the_container(sandbox, backend, tmp_path, claude):
    folder = make_repo(tmp_path / "my calc", PYTHON.files)
    (tmp_path / "countersign.toml").write_text(
        f'[sandbox]\nbackend = "{sandbox.backend}"\nimage = "{sandbox.image}"\n'
    )
    claude.answer = ship_model = ScriptedModel()
    ship_model.will("planner", PYTHON.plan())
    (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    variables = backend.engine.environment | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "COUNTERSIGN_HOME": str(tmp_path / "data, a:b"),
        "ANTHROPIC_API_KEY": "sk-ant-dummy",
        "ANTHROPIC_BASE_URL": claude.url,
    }
    done = countersign(tmp_path, "ship", "Add double.", "--repo", folder, stdin="y\n", **variables)
    assert done.returncode == 0, done.stderr
    assert subjects(folder) == ["feat(calc): add double"]
    assert "python -m pytest -rfE --tb=short: passed" in done.stdout
