"""The Repository of agents.workshop: the mirror for reading and building, and the sandbox for all else."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agents.alive import Alive
from agents.workshop import Base, Bench, Change, Command, FileDiff
from bot.sandbox import conventions
from bot.sandbox.bench import open_bench
from bot.sandbox.box import Box
from bot.sandbox.choice import chosen
from bot.sandbox.conventions.recipe import Tree
from bot.sandbox.dependencies import UNUSED_DAYS, installed
from bot.sandbox.folders import mark_used, move_unused, scratch
from bot.services.git import Entry, Mirror, Remote
from bot.settings import Config, Source

MIRROR_DAYS = 30


def drop_unused(home: Path) -> int:
    """Removes the benches that killed processes left, and caches. Gives the number of those caches."""
    benches, repositories = home / "benches", home / "repositories"
    if not (benches.exists() or repositories.exists()):
        return 0
    with scratch(benches) as doomed:
        if any(bench != doomed for bench in benches.glob("*/")):
            return 0  # It is in use, and there is no telling which caches it reads.
        moved = move_unused(repositories, MIRROR_DAYS, doomed)
        caches = repositories.glob("*/dependencies")
        return moved + sum(move_unused(cache, UNUSED_DAYS, doomed) for cache in caches)


class SandboxedRepository:
    def __init__(
        self, home: Path, remote: Remote, source: Source, config: Config, alive: Alive = lambda: True
    ) -> None:
        """Once `alive` is false, whatever is running is killed, and Failure is raised."""
        self._folder = home.absolute() / "repositories" / hashlib.sha256(remote.url.encode()).hexdigest()[:20]
        mark_used(self._folder)
        self._source = source
        self._home, self._config, self._alive = home.absolute(), config, alive
        self.mirror = Mirror(self._folder / "mirror.git", remote, alive)

    def latest(self) -> Base:
        return self.mirror.latest()

    def files(self, commit: str) -> list[str]:
        return list(self.mirror.entries(commit))

    def read(self, commit: str, path: str) -> str | None:
        return self._regular_text(self.mirror.entries(commit).get(path))

    def build(self, base: Base, changes: Sequence[Change]) -> str:
        return self.mirror.build(base, changes)

    def diff(self, before: str, after: str) -> list[FileDiff]:
        return self.mirror.diff(before, after)

    def checks(self, base: Base) -> list[Command]:
        if self._source.checks is not None:
            return [Command("test", line) for line in self._source.checks]
        return conventions.checks(self._tree(base))

    @contextmanager
    def bench(self, base: Base, commit: str, *, read_only: bool = False) -> Iterator[Bench]:
        box = Box(chosen(self._config.sandbox, self._home), self._home, self._config.limits, self._alive)
        origin, dependencies = self.mirror.origin(commit), None
        if not read_only:
            recipe = conventions.recipe(self._tree(base), self._source.setup)
            dependencies = installed(recipe, base.commit, origin, box, self._folder / "dependencies")
        with open_bench(commit, origin, box, dependencies) as bench:
            yield bench

    def _tree(self, base: Base) -> Tree:
        entries = self.mirror.entries(base.commit)
        blobs = {path: entry.blob for path, entry in entries.items()}
        return Tree(blobs, lambda path: self._regular_text(entries[path]))

    def _regular_text(self, entry: Entry | None) -> str | None:
        return self.mirror.text(entry) if entry and entry.mode.startswith("100") else None
