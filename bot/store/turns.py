"""Who writes next, people first. SQLite's own waiters would poll, in no order."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from agents.hurry import give_way, in_background, in_the_way

HUSH = 0.05
"""Seconds for which the background writes nothing after a person's write, as more tend to follow."""


class Turns:
    def __init__(self) -> None:
        self._writer, self._background = threading.Lock(), threading.Lock()
        self._hushed_until = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        if in_background():
            with self._background:
                time.sleep(max(0, self._hushed_until - time.monotonic()))
                give_way()
                with self._writer, in_the_way():
                    yield
        else:
            with self._writer:
                yield
                self._hushed_until = time.monotonic() + HUSH
