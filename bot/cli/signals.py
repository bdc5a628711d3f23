"""SIGTERM and Ctrl-C: the first asks the service to stop, and a second ends the process at once."""

import logging
import os
import signal
import threading
from queue import Empty, SimpleQueue

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 9
"""The time to stop, beyond the steps' grace. By default the sum is under the 30 s that supervisors allow."""


class Signals:
    """Handles the signals to stop. Create it in the main thread, before anything slow."""

    def __init__(self, grace: float) -> None:
        self.asked = threading.Event()
        self._limit, self._working = grace + SHUTDOWN_SECONDS, False
        # A handler can interrupt any lock's holder, and only this kind of queue is safe to use then.
        self._received: SimpleQueue[int] = SimpleQueue()
        threading.Thread(target=self._wait_for_signals, name="signals", daemon=True).start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: self._received.put(number))

    def work_begins(self) -> None:
        """Make a signal wait for work to finish. Before this call, one ends the process at once."""
        self._working = True

    def _wait_for_signals(self) -> None:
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
