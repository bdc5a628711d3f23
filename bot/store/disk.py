"""Detects storage that is full or failing, and lets a write wait until that passes."""

import errno
import logging
import os
import sqlite3
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlalchemy.exc import OperationalError

log = logging.getLogger(__name__)

T = TypeVar("T")

FULL = "The bot's disk is full."
NO_WRITES = "The bot's database takes no writes."
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
TRIAL = os.urandom(256 * 1024)
"""Random, or a file system that compresses would need no room for it."""
PAUSE = 0.5


def is_full(folder: Path) -> bool:
    """Return whether a trial write fails for lack of room.

    The free space that a file system reports leaves out quotas and root's reserve.
    """
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(TRIAL)
    except OSError as error:
        return error.errno in NO_ROOM
    return False


def fault_in(error: Exception) -> str | None:
    """Return the cause, if the error says that storage is full or failing."""
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return FULL
    if not isinstance(error, OperationalError):
        return None
    # SQLite gives this class to mistakes in a query too.
    mistake = isinstance(error.orig, sqlite3.Error) and error.orig.sqlite_errorcode & 0xFF not in PASSING
    return None if mistake else NO_WRITES


def until_stored(write: Callable[[], T], stopping: threading.Event) -> T:
    """Repeat a transaction until storage takes it, so that finished or paid work is not lost."""
    warned = False
    while True:
        try:
            return write()
        except Exception as error:
            if not fault_in(error) or stopping.wait(PAUSE):
                raise
            if not warned:
                log.warning("Waiting for the database to take writes: %r", error)
            warned = True
