"""Brings npm's lock files up to date with their manifests, which nothing without a network can."""

import json
import posixpath
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bot.sandbox.conventions.installation import Installation, Step, Tree

_UPDATE = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"
_ANY_REGISTRY = "https://registry.npmjs.org"
"""In a lock, npm reads this as whichever registry is configured."""


def installation(tree: Tree, locks: Sequence[str]) -> Installation:
    steps = [
        Step(
            f"cd {shlex.quote(f'./{posixpath.dirname(lock)}')} && {_UPDATE}{_same_format(tree.text(lock))} "
            f"&& cp {posixpath.basename(lock)} /deps/{number} && npm config get registry >/deps/{number}.url",
            online=True,
        )
        for number, lock in enumerate(locks)
    ]
    inputs = r"(.*/)?(package(-lock)?\.json|npm-shrinkwrap\.json|\.npmrc)|.*\.t(ar\.)?gz"
    return Installation(tuple(steps), tree.hashes(inputs))


def updated(tree: Tree, locks: Sequence[str], folder: Path) -> dict[str, str]:
    """Return each lock's new text, from the folder that `installation` filled."""
    texts = {}
    for number, lock in enumerate(locks):
        if new := _text(folder / str(number)):
            texts[lock] = _portable(tree.text(lock), new, _text(folder / f"{number}.url").strip().rstrip("/"))
    return texts


def _text(file: Path) -> str:
    """Read a file that the sandbox wrote, without following a link."""
    return file.read_bytes().decode(errors="replace") if file.is_file() and not file.is_symlink() else ""


def _portable(old: str, new: str, registry: str) -> str:
    """Remove this machine's registry and the sandbox's name for the folder, unless the old lock had them."""
    if registry and f'"{registry}/' not in old:
        new = new.replace(f'"{registry}/', f'"{_ANY_REGISTRY}/')
    if isinstance(name := _field(old, "name"), str) and _field(new, "name") == "bench":
        new = new.replace('"bench"', json.dumps(name, ensure_ascii=False), 1)
    return new


def _same_format(lock: str) -> str:
    version = _field(lock, "lockfileVersion")
    return f" --lockfile-version {version}" if version in (1, 2, 3) else ""


def _field(lock: str, key: str) -> object:
    with suppress(ValueError, AttributeError):
        return json.loads(lock).get(key)
    return None
