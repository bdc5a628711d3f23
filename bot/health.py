"""Whether this worker can work, and if not, why."""

import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait

from sqlalchemy import false, update

from bot.logs.discretion import described
from bot.store.database import Database
from bot.store.tables import CounterRow

PATIENCE = 3
FRESH = 1
"""Seconds for which one try of the database serves every probe, as it takes a writer's turn."""


class Health:
    """Made before the threads that it watches, which it knows by name."""

    def __init__(self, database: Database, stopping: threading.Event, threads: Collection[str]) -> None:
        self.connected: Callable[[], bool] = lambda: True
        self.started = False
        self._database, self.stopping, self._threads = database, stopping, threads
        self._strangers = set(threading.enumerate())
        self._lock, self._tried_at = threading.Lock(), 0.0
        self._trial: Future[str | None] | None = None

    def troubles(self) -> list[str]:
        if self.stopping.is_set():
            return ["It is stopping."]
        if not self.started:
            return ["It is starting."]
        alive = {thread.name for thread in threading.enumerate() if thread not in self._strangers}
        troubles = [f"The {name} thread is not running." for name in self._threads if name not in alive]
        if not self.connected():
            troubles.append("The socket to Slack is not connected.")
        if trouble := self._database_trouble():
            troubles.append(trouble)
        return troubles

    def _database_trouble(self) -> str | None:
        """In a thread, one at a time, so that probes neither hang with the database nor pile up."""
        with self._lock:
            if self._trial is None or (self._trial.done() and time.monotonic() - self._tried_at > FRESH):
                self._trial, self._tried_at = Future(), time.monotonic()
                threading.Thread(target=self._try, args=(self._trial,), name="health", daemon=True).start()
            trial, left = self._trial, self._tried_at + PATIENCE - time.monotonic()
        if wait([trial], max(left, 0)).done:
            return trial.result()
        return f"The database has taken no write for {PATIENCE} s."

    def _try(self, trial: Future[str | None]) -> None:
        try:
            with self._database.write() as session:
                session.execute(update(CounterRow).where(false()).values(last=0))
        except Exception as error:
            trial.set_result(f"The database takes no writes: {described(error)}")
        else:
            trial.set_result(None)
