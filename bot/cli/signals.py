"""SIGTERM and Ctrl-C: the first asks the service to stop, and a second ends the process at once."""

import logging
import os
import signal
import socket
import threading

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 9
"""The time to stop, beyond the steps' grace. By default the sum is under the 30 s that supervisors allow."""


class Signals:
    """Handles the signals to stop. Create it in the main thread, before anything slow."""

    def __init__(self, grace: float) -> None:
        self.asked = threading.Event()
        self._limit, self._working = grace + SHUTDOWN_SECONDS, False
        # Python runs a handler only once the main thread wakes, but writes the signal's number here at once.
        self._received, self._wakeup = socket.socketpair()
        self._wakeup.setblocking(False)
        signal.set_wakeup_fd(self._wakeup.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        threading.Thread(target=self._wait_for_signals, name="signals", daemon=True).start()

    def work_begins(self) -> None:
        """Make a signal wait for work to finish. Before this call, one ends the process at once."""
        self._working = True

    def _wait_for_signals(self) -> None:
        self._received.recv(1)
        if not self._working:
            os._exit(0)
        self.asked.set()
        self._received.settimeout(self._limit)
        try:
            (number,) = self._received.recv(1)
        except TimeoutError:
            log.warning("Still busy after %g s. What is left is taken over, as after a crash.", self._limit)
            os._exit(0)
        log.warning("Stopping at once. What is left is taken over, as after a crash.")
        os._exit(128 + number)
