"""Makes an exercise's files into a real git repository, which looks the same to a model every time."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from agents.base import Alive, Unworkable
from agents.code.diffs import Base, Change
from agents.interfaces.repository import Checkout, CommandResult, MergeResult
from agents.prompting.golden import Exercise
from bot.integrations.git.mirror import EMAIL, NAME, Remote
from bot.integrations.git.process import GitProcess
from bot.integrations.git.repository import SandboxedRepository
from bot.integrations.recipes import SourceRecipes
from bot.sandbox.checkout import PATCH_ENCODING, SandboxCheckout
from bot.sandbox.folders import scratch
from bot.settings import Settings, Source

COMMIT_TIME = 1_750_000_000
"""The time of every commit. Prompts name commits, and a hash depends on its time."""

_DURATION = re.compile(r"(?<= in )\d+\.\d+s\b")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{8,}\b")


class _RepeatableCheckout(SandboxCheckout):
    def run(self, line: str) -> CommandResult:
        """Replace timings and addresses in the output, which would make each later request a new one."""
        result = super().run(line)
        return replace(result, output=_ADDRESS.sub("0x7f0000000000", _DURATION.sub("0.01s", result.output)))


class _RepeatableRepository(SandboxedRepository):
    @contextmanager
    def checkout(
        self, base: Base, commit: str, *, read_only: bool = False, dependencies_of: str | None = None
    ) -> Iterator[Checkout]:
        # Installing runs the repository's own code with the network, and nobody has approved an exercise.
        wanted = dependencies_of or base.commit
        if not read_only and any(step.online for step in self._installation(wanted).steps):
            raise Unworkable("Its files need packages to be installed, and an exercise has no network.")
        with super().checkout(base, commit, read_only=read_only, dependencies_of=dependencies_of) as checkout:
            assert isinstance(checkout, SandboxCheckout)
            yield _RepeatableCheckout(checkout.work_tree, checkout.for_commands, checkout.read_only)


@dataclass(frozen=True)
class ExerciseRepository:
    repository: SandboxedRepository
    base: Base
    changes: tuple[Change, ...]
    """The exercise's change, if it has one."""
    recipes: SourceRecipes
    merge: MergeResult | None
    """What came of merging the default branch into that change, if it has moved."""


@contextmanager
def exercise_repository(exercise: Exercise, settings: Settings, alive: Alive) -> Iterator[ExerciseRepository]:
    """Make the repository, with its mirror and checkouts, in one folder that is deleted afterwards."""
    with scratch(settings.home / "benches") as home:
        git = GitProcess(home / "origin.git", alive, None)
        git.output("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
        history = _commit("main", exercise.files) + _commit("work", exercise.change, "from refs/heads/main\n")
        git.output("fast-import", "--quiet", stdin=history)
        patch = git.output("diff-tree", "--patch", "--binary", "--no-renames", "main", "work")
        change = Change(message="Work so far", patch=patch.decode(PATCH_ENCODING), at=COMMIT_TIME)
        remote, source = Remote(str(git.folder)), Source(path=git.folder)
        repository_as = partial(_RepeatableRepository, home, remote, config=settings.config, alive=alive)
        repository, recipes = repository_as(source), SourceRecipes(source, None, repository_as)
        base, changes, merge = repository.latest(), (change,) if patch else (), None
        if exercise.meanwhile:
            moved = _commit("main", exercise.meanwhile, f"from {base.commit}\n")
            git.output("fast-import", "--quiet", stdin=moved)
            merge = repository.merge(base, repository.build(base, changes), "work")
        yield ExerciseRepository(repository, base, changes, recipes, merge)


def _commit(branch: str, files: Mapping[str, str | None], parent: str = "") -> bytes:
    """Return a commit in the format of `git fast-import`."""
    parts = [
        f"commit refs/heads/{branch}\ncommitter {NAME} <{EMAIL}> {COMMIT_TIME} +0000\n",
        _data("Begin"),
        parent,
    ]
    for path, text in files.items():
        parts.append(f"D {path}\n" if text is None else f"M 100644 inline {path}\n{_data(text)}")
    return "".join(parts).encode()


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
