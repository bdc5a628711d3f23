"""SIGTERM and Ctrl-C: the first asks the service to stop, and a second ends the process at once."""

import logging
import os
import signal
import threading
from queue import Empty, SimpleQueue

log = logging.getLogger(__name__)

WINDING_UP = 9
"""Seconds beyond the steps' own. With the default, that is within the 30 that many supervisors allow."""


class Signals:
    """Made in the main thread, before anything slow."""

    def __init__(self, grace: float) -> None:
        self.asked = threading.Event()
        self._limit, self._working = grace + WINDING_UP, False
        # A handler can interrupt any lock's holder, and only this kind of queue is safe to use then.
        self._received: SimpleQueue[int] = SimpleQueue()
        threading.Thread(target=self._attend, name="signals", daemon=True).start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: self._received.put(number))

    def work_begins(self) -> None:
        """Until now there was nothing to finish, and a signal ended the process at once."""
        self._working = True

    def _attend(self) -> None:
        self._received.get()
        if not self._working:
            os._exit(0)
        self.asked.set()
        try:
            number = self._received.get(timeout=self._limit)
        except Empty:
            log.warning("Still busy after %g s. What is left is taken over, as after a crash.", self._limit)
            os._exit(0)
        log.warning("Stopping at once. What is left is taken over, as after a crash.")
        os._exit(128 + number)
