"""An exercise's files as a real git repository, which looks the same to a model every time it is made."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from agents.base import Alive, Unworkable
from agents.code.diffs import Base, Change
from agents.interfaces.repository import Checkout, CommandResult
from agents.prompting.golden import Exercise
from bot.integrations.git.mirror import EMAIL, NAME, Remote
from bot.integrations.git.process import GitProcess
from bot.integrations.git.repository import SandboxedRepository
from bot.sandbox import conventions
from bot.sandbox.checkout import PATCH_ENCODING, SandboxCheckout
from bot.sandbox.folders import scratch
from bot.settings import Settings, Source

WHEN = 1_750_000_000
"""Of every commit. Prompts name commits, and a hash depends on its time."""

_DURATION = re.compile(r"(?<= in )\d+\.\d+s\b")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{8,}\b")


class _SteadyBench(SandboxCheckout):
    def run(self, line: str) -> CommandResult:
        """Timings and addresses in a test's output would make each later request a new one."""
        ran = super().run(line)
        return replace(ran, output=_ADDRESS.sub("0x7f0000000000", _DURATION.sub("0.01s", ran.output)))


class _SteadyRepository(SandboxedRepository):
    @contextmanager
    def checkout(
        self, base: Base, commit: str, *, read_only: bool = False, dependencies_of: str | None = None
    ) -> Iterator[Checkout]:
        # Installing runs the repository's own code with the network, and nobody has approved an exercise.
        wanted = self._tree(dependencies_of or base.commit)
        if not read_only and any(step.online for step in conventions.recipe(wanted, None).steps):
            raise Unworkable("Its files need packages to be installed, and an exercise has no network.")
        with super().checkout(base, commit, read_only=read_only, dependencies_of=dependencies_of) as bench:
            assert isinstance(bench, SandboxCheckout)
            yield _SteadyBench(bench.work_tree, bench.for_commands, bench.read_only)


@dataclass(frozen=True)
class Laid:
    repository: SandboxedRepository
    base: Base
    changes: tuple[Change, ...]
    """The exercise's change, if it has one."""


@contextmanager
def laid_out(exercise: Exercise, settings: Settings, alive: Alive) -> Iterator[Laid]:
    """The mirror, the dependencies and the benches are all in one folder, which goes afterwards."""
    with scratch(settings.home / "benches") as home:
        git = GitProcess(home / "origin.git", alive, None)
        git.output("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
        history = _commit("main", exercise.files) + _commit("work", exercise.change, "from refs/heads/main\n")
        git.output("fast-import", "--quiet", stdin=history)
        patch = git.output("diff-tree", "--patch", "--binary", "--no-renames", "main", "work")
        change = Change(message="Work so far", patch=patch.decode(PATCH_ENCODING), at=WHEN)
        remote, source = Remote(str(git.folder)), Source(path=git.folder)
        repository = _SteadyRepository(home, remote, source, settings.config, alive)
        yield Laid(repository, repository.latest(), (change,) if patch else ())


def _commit(branch: str, files: Mapping[str, str | None], parent: str = "") -> bytes:
    """As `git fast-import` reads it."""
    parts = [f"commit refs/heads/{branch}\ncommitter {NAME} <{EMAIL}> {WHEN} +0000\n", _data("Begin"), parent]
    for path, text in files.items():
        parts.append(f"D {path}\n" if text is None else f"M 100644 inline {path}\n{_data(text)}")
    return "".join(parts).encode()


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
