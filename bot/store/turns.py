"""Who writes next. SQLite's waiting writers poll, with growing sleeps; ours queue here, people first."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HUSH = 0.05
"""Seconds for which the background stands still after a click is saved, while its card is redrawn."""

_giving_way = ContextVar("giving_way", default=False)


@contextmanager
def giving_way() -> Iterator[None]:
    """For work in the background. Its writes line up apart, so that a click waits for one of them at most."""
    token = _giving_way.set(True)
    try:
        yield
    finally:
        _giving_way.reset(token)


class Turns:
    def __init__(self) -> None:
        self._writer, self._background = threading.Lock(), threading.Lock()
        self._hushed_until = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        if _giving_way.get():
            with self._background:
                time.sleep(max(0, self._hushed_until - time.monotonic()))
                with self._writer:
                    yield
        else:
            with self._writer:
                yield
                self._hushed_until = time.monotonic() + HUSH
