"""Who goes next, people first: at writing, where SQLite's own waiters would poll, and at the interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HUSH = 0.05
"""Seconds for which the background writes nothing after a person's write, as more tend to follow."""
HURRY = 0.15
"""Seconds. The background waits no longer for a click, which may be waiting for Slack or a lock."""

_giving_way = ContextVar("giving_way", default=False)
_in_the_way = ContextVar("in_the_way", default=False)
_hurried: set[threading.Event] = set()


@contextmanager
def hurrying() -> Iterator[None]:
    """For what a person is waiting on. Each of its queries hands the interpreter to any busy thread."""
    _hurried.add(over := threading.Event())
    try:
        yield
    finally:
        _hurried.remove(over)
        over.set()


def give_way() -> None:
    """In the background, stands still while anything is in a hurry."""
    give_up = time.monotonic() + HURRY
    while _giving_way.get() and not _in_the_way.get() and (ahead := _hurried.copy()):
        if not ahead.pop().wait(give_up - time.monotonic()):
            return


@contextmanager
def in_the_way() -> Iterator[None]:
    """For holding what a click may need. To stand still then would only hold the click up."""
    token = _in_the_way.set(True)
    try:
        yield
    finally:
        _in_the_way.reset(token)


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
                give_way()
                with self._writer, in_the_way():
                    yield
        else:
            with self._writer:
                yield
                self._hushed_until = time.monotonic() + HUSH
