"""A chore that is done again and again, in a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float | None, chore: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives a way to have it done now, which with no `seconds` is the only way."""
    closed, due = threading.Event(), threading.Event()

    def repeat() -> None:
        while not closed.is_set():
            try:
                chore()
            except Exception:
                log.exception("A chore failed")
            due.wait(seconds)
            due.clear()

    thread = threading.Thread(target=repeat, name="chore")
    thread.start()
    try:
        yield due.set
    finally:
        closed.set()
        due.set()
        thread.join()
