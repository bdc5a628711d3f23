"""A git repository of records in the data folder, changed so that a kill at any moment loses nothing."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agents.base import Alive, Failure
from bot.integrations.git.mirror import EMAIL, NAME
from bot.integrations.git.process import GitProcess
from bot.sandbox.folders import locked

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class Manifest(NamedTuple):
    """One meeting's files, as this folder has them."""

    hash: str | None
    """The hash of their publication. It is empty while they are being changed."""
    ids: dict[str, str]
    """The records' ids, by path."""


NO_FILES = Manifest(None, {})


class WorkTree:
    """Its notes are files in `.git`. Hold `locked` while you change anything."""

    def __init__(self, path: Path, alive: Alive = lambda: True) -> None:
        self.path, self._alive = path, alive
        # A commit takes moments, and one that is begun is better finished.
        self._git = GitProcess(path / ".git", lambda: True, None)
        self._complete = path / ".git" / "countersign-whole"
        self._manifests = path / ".git" / "countersign-meetings"
        """Holds a manifest for each run, so that publishing one meeting reads and writes only its own."""
        self._pending_commit = path / ".git" / "countersign-begun"
        """Describes the commit for which files are being changed."""
        self._checked = path / ".git" / "countersign-checked"
        self._temporary = path / ".git" / "countersign.new"

    @property
    def is_complete(self) -> bool:
        """Whether every meeting's files have been written, and the manifests say which they are."""
        return self._complete.exists()

    def mark_incomplete(self) -> None:
        self._complete.unlink(missing_ok=True)

    def mark_complete(self, manifests: Mapping[int, Manifest]) -> None:
        """Replace all the manifests."""
        for run in {*self._runs(), *manifests}:
            self.save_manifest(run, manifests.get(run, NO_FILES))
        self.save(self._complete, "{}")

    def manifest(self, run: int) -> Manifest:
        try:
            return Manifest(*json.loads((self._manifests / str(run)).read_text()))
        except FileNotFoundError:
            return NO_FILES

    def manifests(self) -> dict[int, Manifest]:
        return {run: self.manifest(run) for run in self._runs()}

    def save_manifest(self, run: int, manifest: Manifest) -> None:
        if manifest == NO_FILES:
            (self._manifests / str(run)).unlink(missing_ok=True)
        else:
            self.save(self._manifests / str(run), json.dumps(manifest))

    @property
    def checked_against(self) -> str | None:
        """What was given to `mark_checked`, unless a commit has been begun since."""
        return self._checked.read_text() if self._checked.exists() else None

    def mark_checked(self, erasure_state: str) -> None:
        """Note that no commit holds words that were unwanted in this state of the database."""
        self.save(self._checked, erasure_state)

    def save(self, file: Path, text: str) -> None:
        """Write a file atomically."""
        file.parent.mkdir(parents=True, exist_ok=True)
        self._temporary.write_bytes(text.encode())
        self._temporary.replace(file)

    @contextmanager
    def committing(self, message: str, paths: list[str]) -> Iterator[None]:
        """Commit the changes that the block makes to these files."""
        self._checked.unlink(missing_ok=True)
        self.save(self._pending_commit, json.dumps([message, paths]))
        yield
        self._commit()

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        env = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", NAME), ("EMAIL", EMAIL))
        }
        result = self._git.run(*arguments, stdin=stdin, env=env | {"GIT_WORK_TREE": str(self.path)})
        if result.code:
            raise Failure(
                f"git {arguments[0]} failed in {self.path}: {result.cause} "
                "If that folder is damaged, delete it: it is written again from the database."
            )
        return result.out

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, and first finish whatever a killed process had begun."""
        try:
            with locked(self.path, self._alive):
                for pattern in ("*.lock", "*.new", "refs/**/*.lock"):
                    for stale in self.path.glob(f".git/{pattern}"):
                        stale.unlink(missing_ok=True)
                if self._pending_commit.exists():
                    self._commit()
                self._split_combined_manifest()
                yield
        except OSError as error:
            raise Failure(f"Can't write the records in {self.path}: {error.strerror}.") from None

    def _runs(self) -> list[int]:
        return [int(file.name) for file in self._manifests.glob("[0-9]*")]

    def _split_combined_manifest(self) -> None:
        """Convert a folder from an earlier release, whose mark of completeness holds every manifest."""
        try:
            if combined := json.loads(self._complete.read_text()):
                self.mark_complete({int(run): Manifest(*fields) for run, fields in combined.items()})
        except (FileNotFoundError, ValueError):
            self.mark_incomplete()

    def _commit(self) -> None:
        """Make the pending commit, unless it would change nothing.

        `git commit` would look at every file in the folder, and at every object in the changed trees.
        """
        message, paths = json.loads(self._pending_commit.read_text())
        listed = "".join(f"{path}\0" for path in paths).encode()
        self.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)
        tree = self.git("write-tree", "--missing-ok").decode().strip()
        head = self.git("rev-list", "-1", "--ignore-missing", "--format=%T", "HEAD").decode().split()
        if tree != (head[-1] if head else _EMPTY_TREE):
            parent = ["-p", "HEAD"] if head else []
            commit = self.git("commit-tree", tree, *parent, stdin=f"{message.strip()}\n".encode())
            self.git("update-ref", "HEAD", commit.decode().strip())
        self._pending_commit.unlink()
