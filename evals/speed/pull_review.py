"""The CPU that all of a pull request's agents take to review 4,600 changed files, against 500.

Both pull requests are made to one local repository, and change its code, tests and docs in proportion. The
bot runs in a process of its own, so that its children's time counts and the stand-in model's does not.
"""

import ctypes
import os
import resource
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from agents.code.diffs import Base
from agents.records.pull import Pull
from bot.cli import terminal
from bot.engine import control
from bot.engine.core import Engine
from bot.settings import Config, Project, Settings, Source
from bot.store.tables import RunRow
from evals.messages_api import Calls, MessagesApi, Request
from evals.speed.row import Row, at_most

FEW, MANY = 500, 4600
ROUNDS = 3
PR_SET_CHILD_SUBREAPER = 36
CHANNEL = "C1"
ADR = "# 1. Amounts are whole cents\n\nStatus: accepted\n\nEvery total is an integer number of cents.\n"


def pull_review() -> Iterator[Row]:
    with (
        TemporaryDirectory() as folder,
        MessagesApi(_answer) as claude,
        ProcessPoolExecutor(1, get_context("spawn")) as bot,
    ):
        few, many = bot.submit(_measure, Path(folder), claude.url).result()
    measure = f"CPU to review a pull request of {MANY:,} files, against {FEW}"
    yield at_most(measure, many, few, "{:.1f} s", 1.5)


def _measure(folder: Path, claude_url: str) -> tuple[float, float]:
    """Return the least CPU seconds that a review of each size took, after one to fetch and to warm up."""
    # bubblewrap does not wait for its child, whose time is lost unless this process inherits it.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    repository = folder / "repository"
    base, *heads = _make_repository(repository)
    project = Project(channels=(CHANNEL,), repositories={"shop": Source(path=repository)})
    settings = Settings(
        home=folder,
        slack_api_url="http://127.0.0.1:9/api/",
        anthropic_base_url=claude_url,
        anthropic_api_key=SecretStr("dummy"),
        config=Config(projects={"shop": project}),
    )
    with terminal.engine_for(settings) as engine:
        _review(engine, base, heads[0])
        rounds = [[_review(engine, base, head) for head in heads] for _ in range(ROUNDS)]
    few, many = map(min, zip(*rounds, strict=True))
    return few, many


def _review(engine: Engine, base: str, head: str) -> float:
    """Run a pull request's route, and return the CPU seconds that it took."""
    pull = Pull(
        repository="shop",
        number=1,
        url="",
        title="Raise the fees",
        description="",
        author="ana",
        base=Base(branch="main", commit=base),
        head=head,
    )
    began = _cpu_seconds()
    run_id = control.start(engine, RunRow(channel=CHANNEL, started_by="ana"), pull)
    terminal.drain(engine, run_id)
    took = _cpu_seconds() - began
    with engine.view(run_id) as run:
        if undone := [f"{s.agent}: {s.says}" for s in run.steps() if s.state not in ("done", "idle")]:
            raise RuntimeError(f"The review did not finish. {' '.join(undone)}")
    return took


def _cpu_seconds() -> float:
    """Return the CPU time of this process and its descendants. Call it only when none is still at work."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _answer(request: Request) -> Calls | str:
    """Find nothing, whichever agent asks."""
    for tool in ("submit_review", "submit_test_review"):
        if tool in request.tools:
            return Calls((tool, {"findings": [], "summary": "It raises the fees."}))
    if request.title == "DriftReply":
        return '{"comparisons": [{"draft": 1, "conflicts": []}]}'
    return '{"outdated": []}'


def _make_repository(folder: Path) -> list[str]:
    """Return its first commit, and two on top of that which change FEW and MANY of its files."""
    first = dict(_file(number, 1) for number in range(MANY)) | {"docs/adr/0001-whole-cents.md": ADR}
    stream = _commit("main", first)
    for count in (FEW, MANY):
        stream += _commit(f"fees-{count}", dict(_file(number, 2) for number in range(count)), on="main")

    def git(*arguments: str, stdin: str = "") -> str:
        environment = {"PATH": os.environ["PATH"], "GIT_DIR": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.check_output(["git", *arguments], input=stdin, env=environment, text=True)

    git("init", "--quiet", "--bare", "--initial-branch=main")
    git("fast-import", "--quiet", stdin=stream)
    return git("rev-parse", "main", f"fees-{FEW}", f"fees-{MANY}").split()


def _commit(branch: str, files: dict[str, str], on: str | None = None) -> str:
    """Return a commit as `git fast-import` reads it."""
    heading = f"commit refs/heads/{branch}\ncommitter Ana <ana@example.com> 0 +0000\ndata 0\n"
    contents = (f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    return heading + (f"from refs/heads/{on}\n" if on else "") + "".join(contents)


def _file(number: int, fee: int) -> tuple[str, str]:
    """Return a path and its text. Of every twenty files, one is a doc, four are tests, and the rest code."""
    area, name = f"area{number // 50}", f"total_{number}"
    if number % 20 == 0:
        return f"docs/{area}/{name}.md", f"# Totals\n\n`total_{number + 5}` adds a fee of {fee}.\n"
    if number % 20 < 5:
        tests = (
            f"def test_fee_{n}():\n    assert {name}([{n}]) == {n + (fee if n == 0 else 1)}\n"
            for n in range(8)
        )
        return f"tests/{area}/test_{name}.py", "\n\n".join([f"from shop import {name}\n", *tests])
    others = (f"def part_{n}(prices):\n    return sum(prices) // {n}\n" for n in range(1, 12))
    return f"shop/{area}/{name}.py", "\n\n".join(
        [f"def {name}(prices):\n    return sum(prices) + {fee}\n", *others]
    )
