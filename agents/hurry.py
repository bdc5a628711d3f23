"""People go first. All threads share one interpreter, so the background stands still for a click."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

HURRY = 0.25
"""Seconds. The background waits no longer for a click, which may be waiting for Slack, or for it."""
ON_ITS_WAY = 0.03
"""Seconds that a click may take from the socket to its listener."""

_giving_way = ContextVar("giving_way", default=False)
_in_the_way = ContextVar("in_the_way", default=False)
_hurried: dict[threading.Event, float] = {}
"""Each is set when its hurry is over, and has the time at which the background stops waiting for that."""


@contextmanager
def hurrying() -> Iterator[None]:
    """For what a person is waiting on. Each of its queries hands the interpreter to any busy thread."""
    _hurried[over := threading.Event()] = time.monotonic() + HURRY
    try:
        yield
    finally:
        del _hurried[over]
        over.set()


def expect_hurry() -> None:
    """Or the background would go on, and begin a write, until the click had reached its listener."""
    hurry = ExitStack()
    hurry.enter_context(hurrying())
    threading.Timer(ON_ITS_WAY, hurry.close).start()


def in_background() -> bool:
    return _giving_way.get()


def give_way() -> None:
    """In the background, stands still while anything is in a hurry."""
    if not _giving_way.get() or _in_the_way.get():
        return
    give_up = time.monotonic() + HURRY
    while (now := time.monotonic()) < give_up:
        ahead = [(over, end) for over, end in _hurried.copy().items() if end > now]
        if not ahead:
            return
        over, end = ahead[0]
        over.wait(min(end, give_up) - now)


def politely(items: Iterable[T]) -> Iterator[T]:
    """For a long loop that asks the database nothing, and so would never give way."""
    for item in items:
        if _hurried:
            give_way()
        yield item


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
