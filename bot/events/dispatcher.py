"""Gives each stored event to the handler for its type, and tries again when that fails."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial, reduce
from operator import or_
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from agents.base import Unavailable
from agents.interfaces.activity import DAY
from bot.engine.core import Engine
from bot.events.handlers import Event, Handler, NotYet, S
from bot.events.inbox import EventInbox
from bot.events.requests import MENTION
from bot.store.coordinator import Coordinator
from bot.store.disk import until_stored
from bot.store.tables import InboxRow

log = logging.getLogger(__name__)

THREAD = "intake"
"""/healthz names the thread if it dies."""
WORKERS = 4
FOR_QUESTIONS = 2
"""Further workers that take only questions, so that none waits behind uploads."""
TRIES = 8
"""For a fault that is not known to be temporary."""
LONGEST_PAUSE = 64
OUTAGE_LIMIT = DAY
"""Seconds for which an event waits out a temporary fault."""
OUTAGE_PAUSE = 15
SILENT_DELAY = 2
"""Seconds for which a request waits for a service before its sender is told why."""


class _Retry(NamedTuple):
    after: float
    counts: bool = False
    """Whether the failed attempt counts towards TRIES."""


def event_reader(handlers: Iterable[Handler[Any, Any]]) -> TypeAdapter[Event]:
    """Return a parser that gives a stored body the type of the handler that it fits."""
    return TypeAdapter(reduce(or_, (handler.event for handler in handlers)))


class Dispatcher:
    def __init__(
        self,
        engine: Engine,
        inbox: EventInbox,
        coordinator: Coordinator,
        is_temporary: Callable[[Exception], bool],
    ) -> None:
        self._engine, self._inbox, self._coordinator = engine, inbox, coordinator
        self._is_temporary = is_temporary
        self._handlers: dict[type[Event], tuple[Handler[Any, Any], object]] = {}
        self._closing = threading.Event()
        self._busy: set[str] = set()
        self._delay_reported: set[str] = set()

    def register(self, services: S, handlers: Iterable[Handler[S, Any]]) -> None:
        """Add handlers, whose functions will be given `services`. Call it before `running`."""
        for handler in handlers:
            assert handler.event not in self._handlers, f"{handler.event.__name__} has a handler already."
            self._handlers[handler.event] = handler, services

    @contextmanager
    def running(self) -> Iterator[None]:
        self._reader = event_reader(handler for handler, _ in self._handlers.values())
        thread = threading.Thread(target=self._dispatch, name=THREAD)
        thread.start()
        try:
            yield
        finally:
            self._closing.set()
            self._inbox.wakeup.set()
            thread.join()

    def _dispatch(self) -> None:
        with ThreadPoolExecutor(WORKERS + FOR_QUESTIONS, THREAD) as pool:
            while not (self._closing.is_set() or self._engine.winding_down):
                self._inbox.wakeup.clear()
                try:
                    self._take(pool, WORKERS + FOR_QUESTIONS, MENTION)
                    self._take(pool, WORKERS)
                except Exception:
                    log.exception("Could not read the inbox")
                self._inbox.wakeup.wait(1)

    def _take(self, pool: ThreadPoolExecutor, workers: int, prefix: str = "") -> None:
        """Start on the due events whose keys have the prefix, until this many workers are busy."""
        if len(self._busy) < workers:
            for key in self._inbox.due(workers * self._coordinator.size, prefix):
                if len(self._busy) < workers and self._coordinator.take(f"event {key}"):
                    self._busy.add(key)
                    pool.submit(self._process_locked, key)

    def _process_locked(self, key: str) -> None:
        try:
            # Another thread may have finished it between the listing and the lock.
            if row := self._inbox.still_due(key):
                self._record(row, self._attempt(row))
        finally:
            self._busy.discard(key)
            self._coordinator.release(f"event {key}")
            self._inbox.wakeup.set()

    def _record(self, row: InboxRow, retry: _Retry | None) -> None:
        """Store the outcome while the event is locked, or a full disk would have it handled over and over."""
        if retry:
            until_stored(partial(self._inbox.postpone, row, retry.after, retry.counts), self._closing)
        else:
            self._delay_reported.discard(row.key)
            until_stored(partial(self._inbox.done, row), self._closing)

    def _attempt(self, row: InboxRow) -> _Retry | None:
        """Handle an event, and return when to try again, if at all."""
        try:
            event = self._reader.validate_json(row.body or "")
        except ValidationError as error:
            log.error("Could not read %s: %r", row.key, error)
            return None
        handler, services = self._handlers[type(event)]
        try:
            handler.handle(services, row.key, event)
        except NotYet as wait:
            return _Retry(wait.retry_after)
        except Exception as error:
            return self._after_failure(row, event, error)
        return None

    def _after_failure(self, row: InboxRow, event: Event, error: Exception) -> _Retry | None:
        temporary, age = self._is_temporary(error), time.time() - row.at
        log.error("Could not handle %s, stored %s s ago: %r", row.key, round(age), error)
        out_of_tries = age > OUTAGE_LIMIT if temporary else row.tries + 1 >= TRIES
        if event.should_give_up(out_of_tries) and self._give_up(row.key, event, error):
            return None
        if not temporary:
            return _Retry(min(2**row.tries, LONGEST_PAUSE), counts=True)
        pause = max(1, min(age / 2, OUTAGE_PAUSE))
        if isinstance(error, Unavailable):
            pause = max(pause, error.retry_after)
            if age + error.retry_after > SILENT_DELAY:
                self._report_delay(row.key, event, error)
        return _Retry(pause)

    def _report_delay(self, key: str, event: Event, cause: Unavailable) -> None:
        """Tell the sender once. If that fails, the next attempt tells them."""
        handler, services = self._handlers[type(event)]
        if handler.on_delay and key not in self._delay_reported:
            with suppress(Exception):
                handler.on_delay(services, event, cause)
                self._delay_reported.add(key)

    def _give_up(self, key: str, event: Event, cause: Exception) -> bool:
        """Tell the sender. Return False if they can't be told yet, so that the event is kept."""
        handler, services = self._handlers[type(event)]
        try:
            if handler.on_give_up:
                handler.on_give_up(services, key, event, cause)
        except Exception as error:
            if self._is_temporary(error):
                return False
            log.error("Could not tell anyone about %s: %r", key, error)
        log.error("Gave up on %s", key)
        return True
