"""A crew on PostgreSQL. A worker is alive for as long as one connection holds its advisory locks."""

import json
import logging
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, LiteralString

import psycopg

from bot.store.crew import Crew

log = logging.getLogger(__name__)

HEARTBEAT = 1
SILENCE = 30
"""Seconds after which the server takes a frozen or unreachable worker for dead."""
CHANNEL = "countersign"
_ROLL = 0x63_73
"""Every worker holds a shared lock on this, so that they can be counted."""

Connection = psycopg.Connection[tuple[Any, ...]]


class Fleet(Crew):
    def __init__(self, locks: Connection, on_lost: Callable[[], None]) -> None:
        super().__init__()
        self.me = f"{socket.gethostname()}-{uuid.uuid4().hex[:8]}"
        self._locks, self._on_lost = locks, on_lost
        self._ask("SELECT set_config('idle_session_timeout', %s, false)", f"{SILENCE}s")
        self._ask("SELECT pg_advisory_lock_shared(%s, 0)", _ROLL)
        self.take(f"worker {self.me}")

    def is_alive(self, worker: str) -> bool:
        with self.trying(f"worker {worker}") as vacant:
            return not vacant

    def tell(self, topic: str, detail: str = "") -> None:
        super().tell(topic, detail)
        self._ask("SELECT pg_notify(%s, %s)", CHANNEL, json.dumps([self.me, topic, detail]))

    @contextmanager
    def listening(self, news: Connection) -> Iterator[None]:
        news.execute(f"LISTEN {CHANNEL}")
        self._count()
        leaving = threading.Event()
        thread = threading.Thread(target=self._listen, args=(news, leaving), name="fleet")
        thread.start()
        try:
            yield
        finally:
            leaving.set()
            self.tell("leaving")
            thread.join()

    def _listen(self, news: Connection, leaving: threading.Event) -> None:
        try:
            while not leaving.is_set():
                for notice in news.notifies(timeout=HEARTBEAT):
                    if leaving.is_set():
                        return
                    self._pass_on(*json.loads(notice.payload))
                self._count()
        except psycopg.Error:
            self._on_lost()

    def _pass_on(self, sender: str, topic: str, detail: str) -> None:
        try:
            if sender != self.me:
                self._heard(topic, detail)
        except Exception:
            log.exception("Could not act on %s from %s", topic, sender)

    def _count(self) -> None:
        """It is the heartbeat too."""
        self.size = self._ask(
            "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory' "
            "AND datname = current_database() AND objsubid = 2 AND classid = %s",
            _ROLL,
        )

    def _claim(self, name: str) -> bool:
        return bool(self._ask("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", name))

    def _yield(self, name: str) -> None:
        self._ask("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", name)

    def _ask(self, query: LiteralString, *values: object) -> Any:
        try:
            return next(self._locks.execute(query, values))[0]
        except psycopg.Error:
            self._on_lost()
            raise
