"""Commits and the differences between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agents.text.credentials import MASK, masked, secrets_in


class Base(BaseModel, frozen=True):
    """The branch that a piece of work will join, at the commit that the work starts from."""

    branch: str
    commit: str


class Change(BaseModel, frozen=True):
    """All that is needed to make a commit again, with the same hash, on any machine."""

    message: str
    patch: str
    """An opaque patch, from `Checkout.patch`."""
    at: int
    """The commit's time, in seconds since the epoch."""
    merges: Base | None = None
    """Its second parent, to which the patch then applies. So no version of git has to repeat the merge."""


def base_after(start: Base, changes: Sequence[Change]) -> Base:
    """Return the base that a branch has last merged, or else the one that it started from."""
    return next((change.merges for change in reversed(changes) if change.merges), start)


class Conflict(BaseModel, frozen=True):
    """A file that git could not merge. It holds conflict markers, unless it is a lock."""

    path: str
    cause: str
    lock: bool = False
    """Whether it is a lock file. It is then as the base has it, to be regenerated."""


@dataclass(frozen=True)
class FileDiff:
    """The change to one file. A rename is a deletion and an addition."""

    path: str
    before: str | None
    after: str | None
    """The file's text.

    Both this and `before` are None where the file is absent, and empty where it is binary.
    """
    unified: str
    special: Literal["binary", "symlink"] | None = None


_SOURCE = re.compile(
    r"\.(?:py|pyx|go|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|clj[sc]?|cs|fs|vb|rs|rb|php|swift|mm?"
    r"|[ch](?:pp|xx)?|cc|cu|zig|dart|exs?|erl|hs|ml|lua|p[lm]|r|jl|(?:ba|z)?sh|bats|ps1|sql|sol|feature)$",
    re.IGNORECASE,
)


def is_source(path: str) -> bool:
    """Return whether a file's name is that of source code."""
    return bool(_SOURCE.search(path))


def is_code(file: FileDiff) -> bool:
    if file.special:
        return False
    return is_source(file.path) or any(text and text.startswith("#!") for text in (file.before, file.after))


def masked_diff(file: FileDiff) -> str:
    """Return a file's diff with its credentials masked.

    Secrets are looked for in the whole files, as a diff may show only some lines of a key.
    """
    secrets = (secret for text in (file.before, file.after) for secret in secrets_in(text or ""))
    shown = masked(file.unified)
    for line in sorted(
        {line.strip() for secret in secrets for line in secret.splitlines()}, key=len, reverse=True
    ):
        shown = shown.replace(line, MASK) if len(line) > 5 else shown
    return shown
