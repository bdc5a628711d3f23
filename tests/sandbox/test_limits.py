import os
import shutil
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from agents.base import Failure, Unworkable
from bot.sandbox import base, bubblewrap, shell
from bot.settings import Limits
from tests.support.repos import make_repo, repository


def running(name):
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (folder / "cmdline").read_bytes().startswith(name.encode()):
                return True
    return False


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def name():
    return f"sleeper-{uuid.uuid4().hex}"


def sleeper(name):
    return f"setsid bash -c 'exec -a {name} sleep 60' &"


def test_a_slow_command_is_stopped_with_its_children_and_keeps_its_output(open_checkout, name, sandbox):
    seconds = 2 if sandbox.backend == "bubblewrap" else 10
    ran = open_checkout(limits=Limits(command_seconds=seconds)).run(f"echo begun; {sleeper(name)} wait")
    assert (ran.output, ran.stopped, ran.code) == ("begun\n", f"it ran for over {seconds} s", 137)
    soon(lambda: not running(name))


def test_a_background_child_neither_delays_nor_outlives_its_command(open_checkout, name):
    ran = open_checkout(limits=Limits(command_seconds=20)).run(
        f"{sleeper(name)} sleep 0.2; echo x >&2; exit 7"
    )
    assert (ran.code, ran.output, ran.stopped) == (7, "x\n", None)
    soon(lambda: not running(name))


def test_memory_is_counted_across_processes_and_only_when_used(open_checkout):
    checkout = open_checkout(limits=Limits(memory_mb=256, command_seconds=20))
    hog = "python -c 'import time; x = b\"x\" * 100_000_000; time.sleep(30)' &"
    assert checkout.run(f"{hog * 3} wait -n").stopped == "it used over 256 MB of memory"
    assert checkout.run("python -c 'import mmap, time; m = mmap.mmap(-1, 2**30); time.sleep(0.5)'").code == 0


def test_memory_that_processes_share_is_counted_once(open_checkout):
    forks = 'import os, time; x = b"x" * 100_000_000; os.fork(); os.fork(); time.sleep(1)'
    ran = open_checkout(limits=Limits(memory_mb=256, command_seconds=20)).run(f"python -c '{forks}'")
    assert (ran.code, ran.stopped) == (0, None)


def test_too_many_processes_are_stopped(open_checkout, sandbox, monkeypatch):
    if sandbox.backend != "bubblewrap":
        pytest.skip("a container's limit is the kernel's, and has a test of its own")
    monkeypatch.setattr(bubblewrap, "PROCESSES", 20)
    assert (
        open_checkout().run("for i in {1..30}; do sleep 30 & done; wait").stopped
        == "it started over 20 processes"
    )


def test_a_command_is_stopped_before_the_disk_is_full(open_checkout, monkeypatch):
    checkout = open_checkout()
    monkeypatch.setattr(base, "SPARE_DISK_MB", 2**40)
    with pytest.raises(Unworkable, match="nearly full"):
        checkout.run("sleep 30")


def test_a_file_can_not_be_huge(open_checkout):
    assert "size limit" in open_checkout().run("truncate -s 3G huge; exit").output


def test_long_output_keeps_its_start_and_end_and_endless_output_is_stopped(open_checkout):
    checkout = open_checkout()
    ran = checkout.run("seq 500000")
    assert ran.output.startswith("1\n2\n") and ran.output.endswith("\n500000\n")
    assert (ran.code, len(ran.output) // 1000) == (0, 200)
    assert checkout.run("yes").stopped == "it printed over 64 MB"


def test_commands_have_low_priority_and_no_input(open_checkout):
    assert open_checkout().run("cat; nice").output == f"{min(os.nice(0) + 10, 19)}\n"


@pytest.mark.parametrize("line", ["echo \0", "echo " + "x" * 200_000], ids=["nul", "long"])
def test_a_line_that_no_shell_could_take_fails_like_any_other(open_checkout, line):
    assert open_checkout().run(line).code == 2


def test_cancel_kills_what_is_running(open_checkout, name):
    checkout = open_checkout(alive=lambda: not running(name))
    with pytest.raises(Failure, match="was stopped"):
        checkout.run(f"{sleeper(name)} wait")
    soon(lambda: not running(name))


def test_cancel_ends_a_set_up_and_nothing_of_it_is_cached(open_checkout, home, name):
    with pytest.raises(Failure, match="was stopped"):
        open_checkout(setup=[f"{sleeper(name)} wait"], alive=lambda: not running(name))
    assert list(home.glob("repositories/*/dependencies/*/")) == list(home.glob("benches/*")) == []


def test_a_command_waits_its_turn_until_cancelled_while_reading_goes_ahead(open_checkout, monkeypatch):
    cancelled = []
    checkout, reader = open_checkout(alive=lambda: not cancelled), open_checkout(read_only=True)
    monkeypatch.setattr(shell, "_SLOTS", shell.threading.Semaphore(0))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(checkout.run, "true")
        assert reader.run("sleep 0.3; cat a.txt").output == checkout.read("a.txt")
        assert not waiting.done()
        cancelled.append(True)
        assert "was stopped" in str(waiting.exception(10))


def test_commands_die_with_the_bot_and_the_next_checkout_clears_up(tmp_path, home, name, sandbox):
    path = make_repo(tmp_path / "project", {"a.txt": ""})
    code = (
        "import sys, pathlib; from tests.support.repos import SandboxConfig, repository\n"
        f"repo = repository(*map(pathlib.Path, sys.argv[1:3]), sandbox={sandbox!r}); base = repo.latest()\n"
        "with repo.checkout(base, base.commit) as bench: bench.run(sys.argv[3])"
    )
    command = [sys.executable, "-c", code, path, home, f"{sleeper(name)} wait"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as bot:
        try:
            soon(lambda: running(name))
        finally:
            bot.kill()
    soon(lambda: not running(name))
    assert list(home.glob("benches/*/tree/a.txt"))
    repo = repository(path, home, sandbox=sandbox)
    with repo.checkout(base := repo.latest(), base.commit):
        pass
    assert list(home.glob("benches/*")) == []


def test_a_command_does_not_outlive_a_bot_that_is_killed_as_the_sandbox_starts(tmp_path, name):
    late, ended = tmp_path / "bwrap", tmp_path / "ended"
    orphaned = f'(sleep 0.2; {shutil.which("bwrap")} "$@" >/dev/null 2>&1; : >{ended}) &'
    late.write_text(f"#!/bin/bash\nkill -KILL $PPID\n{orphaned}\n")
    late.chmod(0o755)
    bot = (
        "from pathlib import Path; from bot.sandbox.base import Sandbox, Limits\n"
        "from bot.sandbox.bubblewrap import Bubblewrap\n"
        f"Sandbox(Bubblewrap({str(late)!r}), Path({str(tmp_path)!r}), Limits(), lambda: True)"
        f".run('exec -a {name} sleep 25')"
    )
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.run([sys.executable, "-c", bot], env=variables).returncode == -9
    soon(ended.exists)
    soon(lambda: not running(name))
