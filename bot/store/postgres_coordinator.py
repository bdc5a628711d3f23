"""Coordinates workers through PostgreSQL. Each is alive while one connection holds its advisory locks."""

import json
import logging
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, LiteralString

import psycopg

from bot.store.coordinator import SILENCE, Coordinator

log = logging.getLogger(__name__)

HEARTBEAT = 1
CHANNEL = "countersign"
_WORKERS_LOCK = 0x63_73
"""Every worker holds a shared lock on this, so that they can be counted."""
IS_GONE: LiteralString = "pg_try_advisory_xact_lock_shared(hashtextextended('worker ' || %s, 0))"
"""Whether the worker of this name has let go of it. Those who ask don't hinder one another."""

Connection = psycopg.Connection[tuple[Any, ...]]


def count(connection: Connection) -> int:
    return len(_worker_pids(connection))


def _worker_pids(connection: Connection) -> list[int]:
    """Return the id of the server process that holds each worker's locks."""
    rows = connection.execute(
        "SELECT pid FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory' "
        "AND datname = current_database() AND objsubid = 2 AND classid = %s ORDER BY pid",
        [_WORKERS_LOCK],
    )
    return [pid for (pid,) in rows]


class PostgresCoordinator(Coordinator):
    shared = True

    def __init__(self, locks: Connection, on_lost: Callable[[], None]) -> None:
        super().__init__()
        self.me = f"{socket.gethostname()}-{uuid.uuid4().hex[:8]}"
        self._locks, self._on_lost, self._leaving = locks, on_lost, threading.Event()
        self._query("SELECT set_config('idle_session_timeout', %s, false)", f"{SILENCE}s")
        self._pid = self._query("SELECT pg_backend_pid()")
        self._query("SELECT pg_advisory_lock_shared(%s, 0)", _WORKERS_LOCK)
        self.take(f"worker {self.me}")

    def is_alive(self, worker: str) -> bool:
        return worker == self.me or not self._query(f"SELECT {IS_GONE}", worker)

    def publish(self, topic: str, detail: str = "") -> None:
        super().publish(topic, detail)
        self._query("SELECT pg_notify(%s, %s)", CHANNEL, json.dumps([self.me, topic, detail]))

    def lose(self) -> None:
        """Report that the connection is lost, unless this worker is leaving.

        A thread that is still finishing then finds its connections closed, as is right.
        """
        if not self._leaving.is_set():
            self._on_lost()

    @contextmanager
    def listening(self, notices: Connection) -> Iterator[None]:
        notices.execute(f"LISTEN {CHANNEL}")
        self._count_workers(notices)
        thread = threading.Thread(target=self._listen, args=(notices,), name="coordinator")
        thread.start()
        try:
            yield
        finally:
            self._leaving.set()
            with suppress(psycopg.Error):
                self.publish("leaving")
            thread.join()

    def _listen(self, notices: Connection) -> None:
        """Pass notifications on, and keep a heartbeat on both connections.

        Either could be dropped in silence.
        """
        try:
            while not self._leaving.is_set():
                for notice in notices.notifies(timeout=HEARTBEAT):
                    if self._leaving.is_set():
                        return
                    self._deliver(notice.payload)
                self._locks.execute("SELECT")
                self._count_workers(notices)
        except psycopg.Error:
            self.lose()

    def _count_workers(self, notices: Connection) -> None:
        others = [pid for pid in _worker_pids(notices) if pid != self._pid]
        self.size, self.rank = len(others) + 1, sum(pid < self._pid for pid in others)

    def _deliver(self, notice: str) -> None:
        try:
            sender, topic, detail = json.loads(notice)
            if sender != self.me:
                self.notify_locally(topic, detail)
        except Exception:
            log.exception("Could not act on %s", notice)

    def _lock_among_workers(self, name: str) -> bool:
        return bool(self._query("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", name))

    def _unlock_among_workers(self, name: str) -> None:
        self._query("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", name)

    def _query(self, query: LiteralString, *values: object) -> Any:
        try:
            return next(self._locks.execute(query, values))[0]
        except psycopg.Error:
            self.lose()
            raise
