"""What a convention is told of a commit, and what it answers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Tree:
    blobs: Mapping[str, str]
    """Each file's hash, by its path."""
    read: Callable[[str], str | None]

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        return (self.read(path) or "").removeprefix("\ufeff") if path in self.blobs else ""

    def matching(self, pattern: str) -> list[str]:
        return [path for path in self.blobs if re.fullmatch(pattern, path)]

    def hashes(self, pattern: str) -> tuple[str, ...]:
        return tuple(f"{self.blobs[path]} {path}" for path in self.matching(pattern))


@dataclass(frozen=True)
class Step:
    line: str
    online: bool = False
    optional: bool = False
    borrows: tuple[Path, ...] = ()
    """Parts of the host that an offline step copies from."""


@dataclass(frozen=True)
class Recipe:
    """Equal recipes share one installation."""

    steps: tuple[Step, ...] = ()
    inputs: tuple[str, ...] = ()
    """The hashes of whatever the steps read."""
    kept: tuple[str, ...] = ()
    """Patterns for what the steps add to the checkout and each bench needs too."""

    def __add__(self, other: "Recipe") -> "Recipe":
        return Recipe(self.steps + other.steps, self.inputs + other.inputs, self.kept + other.kept)

    def keeps(self, path: str) -> bool:
        return any(re.fullmatch(pattern, path) for pattern in self.kept)
