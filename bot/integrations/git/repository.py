"""The `Repository` that agents use: the mirror for reading and building, and the sandbox for all else."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import quote

from agents.base import Alive, Failure, Unavailable
from agents.code.diffs import Base, Change, FileDiff
from agents.interfaces.environment import checked_variables
from agents.interfaces.repository import Checkout, Command, DependencyChanges, MergeResult, Results
from agents.records.merge import BaseMoved
from bot.integrations.git import merging
from bot.integrations.git.mirror import Mirror, Remote
from bot.integrations.git.results import StoredResults
from bot.integrations.git.submodules import Submodules
from bot.sandbox import conventions, indexes, services
from bot.sandbox.backends import choose_backend
from bot.sandbox.base import Sandbox
from bot.sandbox.checkout import PATCH_ENCODING, open_checkout
from bot.sandbox.conventions import declared_services
from bot.sandbox.conventions.installation import Installation, Tree
from bot.sandbox.conventions.manifests import ManifestChanges, changed_manifests, is_manifest, read_by_setup
from bot.sandbox.dependencies import UNUSED_DAYS, Dependencies, installed
from bot.sandbox.folders import mark_used, move_unused, scratch
from bot.sandbox.work_tree import Origin
from bot.settings import Config, Source

MIRROR_DAYS = 30


def drop_unused(home: Path) -> int:
    """Remove the checkouts that killed processes left, and unused caches. Return the number of caches."""
    checkouts, repositories = home / "benches", home / "repositories"
    if not (checkouts.exists() or repositories.exists()):
        return 0
    with scratch(checkouts) as trash:
        if any(one != trash for one in checkouts.glob("*/")):
            return 0  # It is in use, and there is no telling which caches it reads.
        moved = move_unused(repositories, MIRROR_DAYS, trash)
        caches = [*repositories.glob("*/dependencies"), *repositories.glob("*/results")]
        return moved + sum(move_unused(cache, UNUSED_DAYS, trash) for cache in caches)


class SandboxedRepository:
    def __init__(
        self, home: Path, remote: Remote, source: Source, config: Config, alive: Alive = lambda: True
    ) -> None:
        """Once `alive` is false, whatever is running is killed, and Failure is raised."""
        self._folder = home.absolute() / "repositories" / hashlib.sha256(remote.url.encode()).hexdigest()[:20]
        mark_used(self._folder)
        self._remote, self._source = remote, source
        self._home, self._config, self._alive = home.absolute(), config, alive
        self.mirror = Mirror(self._folder / "mirror.git", remote, alive)

    def latest(self, branch: str | None = None) -> Base:
        return self.mirror.latest(branch)

    def files(self, commit: str) -> list[str]:
        return list(self.mirror.entries(commit))

    def read(self, commit: str, path: str) -> str | None:
        return self.read_all(commit, [path])[path]

    def read_all(self, commit: str, paths: Sequence[str]) -> dict[str, str | None]:
        entries = self.mirror.entries(commit)
        regular = {path: one for path in paths if (one := entries.get(path)) and one.mode.startswith("100")}
        texts = self.mirror.texts(regular.values())
        return {path: texts.get(regular[path]) if path in regular else None for path in paths}

    def occurrences(self, commit: str, words: Collection[str]) -> dict[str, Counter[str]]:
        return self.mirror.occurrences(commit, words)

    def link(self, commit: str, path: str, line: int | None = None) -> str | None:
        if self._remote.local:
            return None
        # GitHub shows Markdown rendered, with no lines to go to, unless it is asked for the plain text.
        place = f"?plain=1#L{line}" if line else ""
        return f"{self._remote.url.removesuffix('.git')}/blob/{commit}/{quote(path)}{place}"

    def build(self, base: Base, changes: Sequence[Change]) -> str:
        return self.mirror.build(base, changes)

    def diff(self, before: str, after: str) -> list[FileDiff]:
        return self.mirror.diff(before, after)

    def patch(self, before: str, after: str) -> str:
        return self.mirror.patch(before, after)

    def merge(self, base: Base, head: str, pushed_to: str) -> MergeResult:
        return merging.merge_latest(self.mirror, base, head, pushed_to)

    def behind(self, base: Base, latest: Base, branch: str, head: str) -> BaseMoved | None:
        return merging.behind(self.mirror, base, latest, branch, head)

    def setup(self, base: Base) -> list[str]:
        return [step.line for step in self._installation(base.commit).steps if step.listed]

    def results(self, base: Base, commit: str, *, dependencies_of: str | None = None) -> Results:
        dependencies = self._dependencies(base, dependencies_of or base.commit)
        # The same installation may get newer packages when it is run again.
        installed_at = dependencies.folder.stat().st_mtime_ns
        # These include the list of checks, as one may pass only after another has built something.
        settings = (self._source, self._config.limits.memory_mb)
        key = (self.mirror.tree(commit), dependencies, dependencies.environment, installed_at, settings)
        return StoredResults.of(self._folder / "results", key, self._alive)

    def checks(self, base: Base) -> list[Command]:
        if self._source.checks is not None:
            return [conventions.configured(line) for line in self._source.checks]
        return conventions.checks(self._tree(base.commit))

    def manifests(self, commit: str, paths: Iterable[str]) -> list[str]:
        read = read_by_setup(self._tree(commit), self._source.setup)
        return [path for path in paths if path in read or is_manifest(path)]

    def dependency_changes(self, base: Base, commit: str) -> DependencyChanges:
        changed = self._changed_manifests(base, commit)
        if not changed.read:
            return DependencyChanges(unread=changed.unread, stale_locks=changed.stale_locks)
        files = tuple(file for file in self.diff(base.commit, commit) if file.path in changed.read)
        installation = self._installation(self._with_manifests(base, commit, changed))
        downloads = any(step.online for step in installation.steps)
        return DependencyChanges(files, downloads, changed.unread, changed.stale_locks)

    def lock_updates(self, base: Base, commit: str, parent: str) -> dict[str, str]:
        if not (changed := self._changed_manifests(base, commit)).locks:
            return {}
        locks = self._updated_locks(self._with_manifests(base, commit, changed), changed)
        diff = self.diff(parent, self.mirror.commit_files(parent, locks, "Update the locks"))
        patches = {file.path: file.unified.encode().decode(PATCH_ENCODING) for file in diff}
        return dict.fromkeys(locks, "") | patches

    @contextmanager
    def checkout(
        self, base: Base, commit: str, *, read_only: bool = False, dependencies_of: str | None = None
    ) -> Iterator[Checkout]:
        sandbox = self._sandbox()
        origin = self.mirror.origin(commit) if read_only else self._origin(base.commit, commit)
        dependencies = None if read_only else self._dependencies(base, dependencies_of or base.commit)
        with open_checkout(commit, origin, sandbox, dependencies) as bench:
            yield bench

    def _sandbox(self) -> Sandbox:
        return Sandbox(
            choose_backend(self._config.sandbox, self._home), self._home, self._config.limits, self._alive
        )

    def _dependencies(self, base: Base, commit: str) -> Dependencies:
        wanted = declared_services.servers(self._tree(base.commit), self._source.services, self._source.env)
        # Configured checks may be only those that need none of the servers that CI has.
        required = self._source.services is not None or self._source.checks is None
        servers = services.installation(wanted, self._sandbox(), required=required)
        source = self._to_set_up(base, commit)
        return self._installed(servers + self._installation(source), source)

    def _origin(self, base: str, commit: str) -> Origin:
        """Return what a work tree of the commit needs, with its submodules."""
        origin = self.mirror.origin(commit)
        if not self._source.submodules:
            return origin
        submodules = Submodules(
            self._folder / "submodules", self._remote, self._source.setup_hosts, self._alive
        )
        return replace(origin, submodules=submodules.of(self.mirror, commit, base))

    def _installation(self, commit: str) -> Installation:
        return conventions.installation(self._tree(commit), self._source.setup)

    def _installed(self, installation: Installation, commit: str) -> Dependencies:
        sandbox, origin = self._sandbox(), self._origin(commit, commit)
        installation += Installation(environment=checked_variables(self._source.env))
        return installed(
            installation, commit, origin, sandbox, self._folder / "dependencies", self._source.setup_hosts
        )

    def _to_set_up(self, base: Base, commit: str) -> str:
        changed = self._changed_manifests(base, commit)
        source = self._with_manifests(base, commit, changed)
        locks = self._updated_locks(source, changed)
        return self.mirror.commit_files(source, locks, "Update the locks") if locks else source

    def _updated_locks(self, source: str, changed: ManifestChanges) -> dict[str, str]:
        tree = self._tree(source)
        texts: dict[str, str] = {}
        for lock, project in filter(None, (conventions.lock(tree, path) for path in changed.locks)):
            settings = indexes.settings()
            try:
                made = self._installed(lock.installation(project, settings), source)
                texts |= lock.updated(project, made.folder, settings)
            except Failure as failure:
                # A configured set-up may give the installer options that this lacks.
                if isinstance(failure, Unavailable) or self._source.setup is None:
                    raise
        return texts

    def _with_manifests(self, base: Base, commit: str, changed: ManifestChanges) -> str:
        """Return the base commit plus only those of a branch's files that affect the dependencies.

        Set-up can reach the package indexes, so none of the branch's other code may be there to run.
        """
        if not changed.read:
            return base.commit
        files = {path: self.mirror.entries(commit).get(path) for path in changed.read}
        return self.mirror.commit_files(base.commit, files, "Take a branch's dependencies")

    def _changed_manifests(self, base: Base, commit: str) -> ManifestChanges:
        return changed_manifests(self._tree(base.commit), self._tree(commit), self._source.setup)

    def _tree(self, commit: str) -> Tree:
        entries = self.mirror.entries(commit)
        blobs = {path: entry.blob for path, entry in entries.items()}
        toolchains = cache(lambda language: self._sandbox().backend.toolchains(language))
        return Tree(blobs, cache(lambda path: self.read(commit, path)), toolchains=toolchains)
