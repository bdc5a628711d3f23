"""Locks and notifications among the workers that serve one database."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

RETRY_SECONDS = 0.02
"""Seconds. Only a thread of this process can say when it has let go."""
SILENCE = 30
"""Seconds after which the server takes a frozen or unreachable worker for dead."""


class Coordinator:
    """Coordinates the threads of one process. `PostgresCoordinator` adds the other processes."""

    me = "local"
    size, rank = 1, 0
    shared = False
    """Whether others may have worked on this database, each with a disk of its own."""

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._released = threading.Condition()
        self._listeners: defaultdict[str, list[Callable[[str], object]]] = defaultdict(list)

    def take(self, name: str) -> bool:
        """Take a lock, or return False if any thread of any worker has it.

        A dead worker's locks are released.
        """
        with self._released:
            if name in self._held or not self._lock_among_workers(name):
                return False
            self._held.add(name)
            return True

    def release(self, name: str) -> None:
        with self._released:
            self._held.remove(name)
            self._released.notify_all()
            self._unlock_among_workers(name)

    @contextmanager
    def trying(self, name: str) -> Iterator[bool]:
        """Hold a lock if it is free, and yield whether it was."""
        taken = self.take(name)
        try:
            yield taken
        finally:
            if taken:
                self.release(name)

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Wait for a lock, and hold it."""
        with self._released:
            while not self.take(name):
                self._released.wait(RETRY_SECONDS)
        try:
            yield
        finally:
            self.release(name)

    def leads(self, name: str) -> bool:
        """Return whether this worker has the job. Whoever asks first keeps it for as long as they live."""
        with self._released:
            return name in self._held or self.take(name)

    def has_share(self, number: int) -> bool:
        """Return whether a number is this worker's.

        It is exactly one worker's, but for a moment after another has come or gone.
        """
        return number % self.size == self.rank

    def is_alive(self, worker: str) -> bool:
        return worker == self.me

    def subscribe(self, topic: str, listener: Callable[[str], object]) -> None:
        """Call the listener, which must be quick, with each message on this topic."""
        self._listeners[topic].append(listener)

    def publish(self, topic: str, detail: str = "") -> None:
        """Notify every worker: this one before returning, and the others soon after."""
        self.notify_locally(topic, detail)

    def notify_locally(self, topic: str, detail: str) -> None:
        """Call this worker's listeners."""
        for listener in self._listeners[topic]:
            listener(detail)

    def _lock_among_workers(self, name: str) -> bool:
        return True

    def _unlock_among_workers(self, name: str) -> None:
        pass
