"""A database on a server, for any number of workers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Connection, create_engine, event

from bot.store.crew import Crew
from bot.store.fleet import SILENCE, Fleet

READERS = 6
"""More would only share the interpreter, and a server allows 100 connections by default."""
_WRITER = 0x63_73_77


class Postgres:
    def __init__(self, url: URL) -> None:
        self.name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
        url = url.set(drivername="postgresql+psycopg")
        self.engine = create_engine(
            url, pool_size=READERS + 2, max_overflow=-1, connect_args={"connect_timeout": 10}
        )
        self._readers, self._thread = threading.Semaphore(READERS), threading.local()
        event.listen(self.engine, "connect", _configure)

    def create(self) -> None:
        pass

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        # A read within a read takes no second place, or all could wait for one another.
        within = getattr(self._thread, "reading", False)
        with nullcontext() if within else self._readers, self.engine.connect() as connection:
            self._thread.reading = True
            try:
                yield connection.execution_options(isolation_level="REPEATABLE READ")
            finally:
                self._thread.reading = within

    def begin_writing(self, connection: Connection) -> None:
        """One writer at a time, as on SQLite: writes are short, and no order of locks can then be wrong."""
        connection.exec_driver_sql(
            f"SELECT pg_advisory_xact_lock({_WRITER}), "
            f"set_config('idle_in_transaction_session_timeout', '{SILENCE}s', true)"
        )

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            self.begin_writing(connection)
            yield connection

    def scrub(self) -> None:
        """That is the server's vacuum's to do."""

    @contextmanager
    def join(self, on_lost: Callable[[], None]) -> Iterator[Crew]:
        _, options = self.engine.dialect.create_connect_args(self.engine.url)
        # So that a worker which is cut off finds out before the server gives its work away.
        options = {**options, "autocommit": True, "tcp_user_timeout": SILENCE * 1000 // 2}
        with psycopg.connect(**options) as locks, psycopg.connect(**options) as news:
            fleet = Fleet(locks, on_lost)
            with fleet.listening(news):
                yield fleet


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text can't hold one, and a command's output may."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    connection.adapters.register_dumper(str, _WithoutNul)
