"""What each language's conventions share: the files that they read, and the installation that they return."""

import logging
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from agents.base import Failure
from agents.text import clipped
from bot.sandbox.toolchains import Toolchain, Toolchains

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tree:
    """The files of a commit, or of one of its folders."""

    blobs: Mapping[str, str]
    """Each file's hash, by its path."""
    read: Callable[[str], str | None]
    folder: str = ""
    """Where its paths start, from the repository's root."""
    above: "Tree | None" = None
    toolchains: Toolchains = lambda language: ()
    """The versions with which it could be set up."""

    @property
    def root(self) -> "Tree":
        return self.above or self

    def under(self, folder: str) -> "Tree":
        """Return the files within one of its folders."""
        start = f"{folder}/"
        blobs = {path[len(start) :]: blob for path, blob in self.blobs.items() if path.startswith(start)}
        return Tree(
            blobs, lambda path: self.read(start + path), self.from_root(folder), self.root, self.toolchains
        )

    def from_root(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path))

    def has(self, path: str) -> bool:
        """Return whether there is such a file. The path may lead out of this folder, with `..`."""
        return self.from_root(path) in self.root.blobs

    def text(self, path: str) -> str:
        """Return a file's text without Windows' mark and line endings, or nothing if there is none."""
        text = self.root.read(self.from_root(path)) if self.has(path) else None
        return (text or "").removeprefix("\ufeff").replace("\r\n", "\n")

    def files_in(self, folder: str) -> list[str]:
        """Return the files within a folder, which may lie outside this one."""
        return [f"{folder}/{path}" for path in self.root.under(self.from_root(folder)).blobs]

    def matching(self, pattern: str) -> list[str]:
        return [path for path in self.blobs if re.fullmatch(pattern, path)]

    def hashes(self, pattern: str) -> tuple[str, ...]:
        return self.hashes_of(self.matching(pattern))

    def hashes_of(self, paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(f"{self.root.blobs[path]} {path}" for path in sorted(set(map(self.from_root, paths))))


@dataclass(frozen=True)
class Step:
    line: str
    online: bool = False
    optional: bool = False
    borrows: tuple[Path, ...] = ()
    """Parts of the host that an offline step copies from."""
    listed: bool = True
    """Whether people and agents are shown it. Not if it is ours, and a configured set-up gets it too."""


@dataclass(frozen=True)
class Installation:
    """The steps that install a commit's dependencies. Equal ones are run once."""

    steps: tuple[Step, ...] = ()
    inputs: tuple[str, ...] = ()
    """The hashes of whatever the steps read."""
    kept: tuple[str, ...] = ()
    """Patterns for what the steps add to the work tree, and each checkout needs too."""
    toolchains: tuple[Toolchain, ...] = ()
    """The versions that set-up and commands need. A language's first is the one on their PATH."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables for set-up and commands."""
    before_commands: tuple[str, ...] = ()
    """Scripts that run before each of a checkout's commands, to start its services."""

    def __add__(self, other: "Installation") -> "Installation":
        return Installation(
            self.steps + other.steps,
            self.inputs + other.inputs,
            self.kept + other.kept,
            self.toolchains + other.toolchains,
            {**self.environment, **other.environment},
            self.before_commands + other.before_commands,
        )

    def within(self, folder: str) -> "Installation":
        """Return the same installation, for a project in that folder."""
        if not folder:
            return self
        return replace(
            self,
            steps=tuple(replace(step, line=in_folder(folder, step.line)) for step in self.steps),
            kept=tuple(f"{re.escape(folder)}/(?:{pattern})" for pattern in self.kept),
        )

    def keeps(self, path: str) -> bool:
        return any(re.fullmatch(pattern, path) for pattern in self.kept)


def in_folder(folder: str, line: str) -> str:
    """Return a command line that runs in a folder. The empty name stands for the current one."""
    if not folder:
        return line
    place = shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
    return f"cd {place} && ( {line} )" if re.search(r"[;\n]|\|\|", line) else f"cd {place} && {line}"


def named_paths(text: str, folder: str = "") -> set[str]:
    """Return each word of the text, read as a path from that folder. Most will not exist."""
    words = set(re.findall(r"[\w@./+-]+", text))
    return {posixpath.normpath(posixpath.join(folder, word)) for word in words} - {"."}


def reachable(tree: Tree, first: Iterable[str], referred: Callable[[Tree, str], Iterable[str]]) -> set[str]:
    """Return those of the first files that exist, and every file that they lead to."""
    found: set[str] = set()
    waiting = list(first)
    while waiting:
        if tree.has(path := waiting.pop()) and path not in found:
            found.add(path)
            waiting += referred(tree, path)
    return found


@contextmanager
def wrong_values_as_failure() -> Iterator[None]:
    """Fail with a cause where a manifest parses, but has a number where a list belongs, or the like."""
    try:
        yield
    except (TypeError, AttributeError, ValueError, LookupError) as error:
        log.warning("A manifest could not be read.", exc_info=True)
        raise Failure(
            f"A manifest, lock or workflow has a value of the wrong kind: {clipped(str(error))}"
        ) from error
