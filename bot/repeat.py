"""Runs a task at intervals, in a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float | None, task: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Run the task now and after each pause. Yield a function that ends a pause, however long it is."""
    closed, due = threading.Event(), threading.Event()

    def repeat() -> None:
        while not closed.is_set():
            try:
                task()
            except Exception:
                log.exception("A background task failed")
            due.wait(seconds)
            due.clear()

    thread = threading.Thread(target=repeat, name="background")
    thread.start()
    try:
        yield due.set
    finally:
        closed.set()
        due.set()
        thread.join()


@contextmanager
def logging_failure(what: str) -> Iterator[None]:
    """Log a failure to check something and go on, so that it holds up no other part of a repeated task."""
    try:
        yield
    except Exception as error:
        log.warning("Could not check %s: %s: %s", what, type(error).__name__, error)
