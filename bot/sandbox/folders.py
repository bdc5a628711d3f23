"""File locks and temporary folders that many threads and processes can share."""

import os
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from agents.base import Alive, require_alive
from bot.sandbox.process import POLL_SECONDS


@contextmanager
def locked(folder: Path, alive: Alive) -> Iterator[None]:
    """Hold a folder's lock. The lock file lies beside the folder, which need not exist."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_lock_file(folder))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=POLL_SECONDS)
        except Timeout:
            require_alive(alive)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """Provide a temporary folder, after removing the unlocked ones that killed processes left."""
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


def mark_used(folder: Path) -> None:
    """Note that a cache is in use. Afterwards, `move_unused` has either taken it or will leave it."""
    if folder.exists():
        with FileLock(_lock_file(folder)), suppress(FileNotFoundError):
            os.utime(folder)


def move_unused(parent: Path, days: float, trash: Path) -> int:
    """Move old caches to the trash, and count them. Removing one in place could show it half gone."""
    moved = 0
    for folder in parent.glob("*/"):
        with suppress(Timeout, FileNotFoundError), FileLock(_lock_file(folder), timeout=0):
            if time.time() - folder.stat().st_mtime > days * 86400:
                folder.rename(trash / uuid.uuid4().hex)
                moved += 1
    return moved


def remove(folder: Path) -> None:
    """Delete a folder without following links. Read-only or very deep ones defeat shutil.rmtree."""
    for command in (["chmod", "-Rf", "u+rwX"], ["rm", "-rf"]):
        subprocess.run([*command, folder], env={}, check=False)
    _lock_file(folder).unlink(missing_ok=True)


def _lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
