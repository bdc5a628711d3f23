"""The health check. A worker's own faults are kept apart from those of other services."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import delete, func, insert, select

from agents.text import counted
from bot.engine.run import WORKING
from bot.logs.redaction import described
from bot.store import disk
from bot.store.database import Database
from bot.store.runs import is_dormant
from bot.store.tables import CounterRow, StepRow

TIMEOUT = 3
FRESH = 1
"""Seconds for which one answer serves every request, since checking the database takes the write lock."""

Check = Callable[[], str | None]
"""Returns what is wrong, if anything."""


@dataclass(frozen=True)
class Report:
    own: Sequence[str] = ()
    """What is wrong with this worker or its storage."""
    outside: Sequence[str] = ()
    """What is wrong elsewhere, which no restart would mend."""


class Probe:
    """Runs a check that may hang in a thread, one at a time, so that requests neither hang nor pile up."""

    def __init__(self, check: Check, if_slow: str) -> None:
        self._check, self._if_slow = check, if_slow
        self._lock, self._began = threading.Lock(), 0.0
        self._answer: Future[str | None] | None = None

    def start(self) -> Check:
        """Start the check unless one is running or fresh, and return a function that waits for its answer."""
        with self._lock:
            if self._answer is None or (self._answer.done() and time.monotonic() - self._began > FRESH):
                self._answer, self._began = Future(), time.monotonic()
                threading.Thread(target=self._run, args=(self._answer,), name="health", daemon=True).start()
            return partial(self._wait, self._answer, self._began + TIMEOUT)

    def _run(self, answer: Future[str | None]) -> None:
        answer.set_result(self._check())

    def _wait(self, answer: Future[str | None], until: float) -> str | None:
        return answer.result() if wait([answer], max(until - time.monotonic(), 0)).done else self._if_slow


class Health:
    """A worker's health. Create it before the threads that it watches, which it knows by name."""

    def __init__(
        self,
        database: Database,
        home: Path,
        stopping: threading.Event,
        threads: Collection[str],
        queue: Check,
        slack: Check,
        sources: Check = lambda: None,
    ) -> None:
        self.connected: Callable[[], bool] = lambda: True
        self.started = False
        self._database, self._home, self.stopping = database, home, stopping
        self._threads, self._older_threads, self._queue = threads, set(threading.enumerate()), queue
        self._sources = sources
        self._storage = Probe(self._try_storage, f"The database has taken no write for {TIMEOUT} s.")
        self._slack = Probe(slack, f"Slack has not answered for {TIMEOUT} s.")

    def report(self) -> Report:
        if self.stopping.is_set():
            return Report(["It is stopping."])
        if not self.started:
            return Report(["It is starting."])
        storage, slack = self._storage.start(), self._slack.start()
        alive = {thread.name for thread in threading.enumerate() if thread not in self._older_threads}
        dead = [f"The {name} thread is not running." for name in self._threads if name not in alive]
        own = [*dead, *filter(None, (storage() or self._queue(),))]
        socket = None if self.connected() else "The socket to Slack is not connected."
        stored = () if own else (self._waiting(), self._sources())
        return Report(own, list(filter(None, (slack(), socket, *stored))))

    def _try_storage(self) -> str | None:
        if disk.is_full(self._home):
            return disk.FULL
        try:
            with self._database.write() as session:
                # A write that changes no row needs no room, and would succeed on a full disk.
                session.execute(insert(CounterRow).values(prefix="", last=0))
                session.execute(delete(CounterRow).filter_by(prefix=""))
        except Exception as error:
            return f"The database takes no writes: {described(error)}"
        return None

    def _waiting(self) -> str | None:
        """Say how many steps wait for a service. The causes can name a repository, so are left out."""
        waits = StepRow.state.in_(WORKING), StepRow.waiting_since.is_not(None), StepRow.says.is_not(None)
        with suppress(Exception), self._database.read() as session:
            if steps := session.scalar(select(func.count()).where(*waits, ~is_dormant(StepRow.run_id))):
                return f"{counted(steps, 'step waits', 'steps wait')} for a service that is failing."
        return None
