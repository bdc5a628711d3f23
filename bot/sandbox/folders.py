"""Locks and throw-away folders, safe among many threads and processes."""

import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bot.sandbox.watch import TICK, Alive, carry_on


@contextmanager
def locked(folder: Path, alive: Alive) -> Iterator[None]:
    """The lock lies beside the folder, which need not exist."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_lock_file(folder))
    while not lock.is_locked:
        carry_on(alive)
        with suppress(Timeout):
            lock.acquire(timeout=TICK)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """First removes those that a killed process left, which are the ones that nobody has locked."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for other in parent.glob("*/"):
        with suppress(Timeout), FileLock(_lock_file(other), timeout=0):
            remove(other)
    folder = parent / uuid.uuid4().hex
    with FileLock(_lock_file(folder)):
        folder.mkdir()
        try:
            yield folder
        finally:
            remove(folder)


def remove(folder: Path) -> None:
    """Not shutil.rmtree, which read-only or very deep folders defeat. Neither program follows links."""
    for command in (["chmod", "-Rf", "u+rwX"], ["rm", "-rf"]):
        subprocess.run([*command, folder], env={}, check=False)
    _lock_file(folder).unlink(missing_ok=True)


def _lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
