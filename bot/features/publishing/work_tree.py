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


class Written(NamedTuple):
    """One meeting's files, as this folder has them."""

    hash: str | None
    ids: dict[str, str]
    """By path."""


class WorkTree:
    def __init__(self, path: Path, alive: Alive = lambda: True) -> None:
        self.path, self._alive = path, alive
        # A commit takes moments, and one that is begun is better finished.
        self._git = GitProcess(path / ".git", lambda: True, None)
        self.whole = path / ".git" / "countersign-whole"
        """There once every meeting's files are. It says which those are, as other workers publish too."""
        self._begun = path / ".git" / "countersign-begun"
        """Describes the commit for which files are being changed."""
        self._unfinished = path / ".git" / "countersign.new"

    def contents(self) -> dict[int, Written] | None:
        """By run. None unless the folder is whole."""
        try:
            return {int(run): Written(*one) for run, one in json.loads(self.whole.read_text()).items()}
        except (FileNotFoundError, ValueError):
            return None

    def note(self, contents: Mapping[int, Written]) -> None:
        self.save(self.whole, json.dumps(contents))

    def save(self, file: Path, text: str) -> None:
        """Whole or not at all."""
        file.parent.mkdir(parents=True, exist_ok=True)
        self._unfinished.write_bytes(text.encode())
        self._unfinished.replace(file)

    @contextmanager
    def committing(self, message: str, paths: list[str]) -> Iterator[None]:
        """Around the changes to these files."""
        self.save(self._begun, json.dumps([message, paths]))
        yield
        self._commit()

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        env = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", NAME), ("EMAIL", EMAIL))
        }
        ended = self._git.run(*arguments, stdin=stdin, env=env | {"GIT_WORK_TREE": str(self.path)})
        # A commit with nothing to commit fails too, but with no word on standard error.
        if ended.code and (ended.err or ended.code != 1):
            raise Failure(
                f"git {arguments[0]} failed in {self.path}: {ended.cause} "
                "If that folder is damaged, delete it: it is written again from the database."
            )
        return ended.out

    @contextmanager
    def locked(self) -> Iterator[None]:
        """First it finishes whatever a process that was killed had begun."""
        try:
            with locked(self.path, self._alive):
                for pattern in ("*.lock", "*.new", "refs/**/*.lock"):
                    for stale in self.path.glob(f".git/{pattern}"):
                        stale.unlink(missing_ok=True)
                if self._begun.exists():
                    self._commit()
                yield
        except OSError as error:
            raise Failure(f"Can't write the records in {self.path}: {error.strerror}.") from None

    def _commit(self) -> None:
        message, paths = json.loads(self._begun.read_text())
        listed = "".join(f"{path}\0" for path in paths).encode()
        self.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)
        self.git("commit", "--quiet", "--file=-", stdin=message.encode())
        self._begun.unlink()
