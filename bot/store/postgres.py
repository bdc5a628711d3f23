"""The PostgreSQL backend, for any number of workers."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Connection, create_engine, event

from bot.store import postgres_coordinator
from bot.store.backend import BadDatabase
from bot.store.coordinator import SILENCE, Coordinator

READERS = 6
"""More would only share the interpreter, and a server allows 100 connections by default."""
CONNECTIONS = 16
"""A worker's: eight here, two for the coordinator, and six for the queue."""
OLDEST = 14
"""The first release that can end a silent session."""
_WRITER = 0x63_73_77
_OPTIONS = {"connect_timeout": 10, "fallback_application_name": "countersign"}


class Postgres:
    def __init__(self, url: URL) -> None:
        self.name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_size=READERS + 2,
            max_overflow=-1,
            pool_pre_ping=True,
            hide_parameters=True,
            json_serializer=_to_json,
            json_deserializer=_from_json,
            connect_args=_OPTIONS,
        )
        self._readers, self._thread = threading.Semaphore(READERS), _Thread()
        self._coordinator: postgres_coordinator.PostgresCoordinator | None = None
        event.listen(self.engine, "connect", _configure)

    def create(self) -> None:
        with self._connect() as connection:
            release, encoding = connection.info.server_version // 10_000, connection.info.encoding
        if release < OLDEST:
            raise BadDatabase(f"{self.name} is PostgreSQL {release}, and {OLDEST} or later is needed.")
        if encoding != "utf-8":
            raise BadDatabase(
                f"{self.name} is not in UTF-8. Make one with: createdb --encoding=UTF8 --template=template0"
            )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        # A read within a transaction takes no place, or all could wait for one another.
        outer = self._thread.connection
        within = outer is not None and not outer.closed
        with nullcontext() if within else self._readers, self.engine.connect() as connection:
            self._thread.connection = connection
            try:
                yield connection.execution_options(isolation_level="REPEATABLE READ")
            finally:
                self._thread.connection = outer

    def begin_writing(self, connection: Connection) -> None:
        """Take the one writer's lock, as on SQLite.

        Writes are short, and no order of locks can then be wrong. A worker that was frozen may not know yet
        that its work was taken over, so each write asks.
        """
        if self._thread.connection is None or self._thread.connection.closed:
            self._thread.connection = connection
        coordinator = self._coordinator
        *_, given_up = connection.exec_driver_sql(
            f"SELECT set_config('idle_in_transaction_session_timeout', '{SILENCE}s', true), "
            f"pg_advisory_xact_lock({_WRITER}), {postgres_coordinator.IS_GONE}",
            (coordinator.me if coordinator else "",),
        ).one()
        if coordinator and given_up:
            coordinator.lose()
            raise BadDatabase("The other workers have taken this one's work over.")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            self.begin_writing(connection)
            yield connection

    def scrub(self) -> bool:
        return True  # That is the server's vacuum's to do.

    def workers(self) -> int:
        with self._connect() as connection:
            return postgres_coordinator.count(connection)

    def examine(self) -> str:
        with self._connect() as one, self._connect() as other:
            self._require_sessions(one, other)
            release, workers = one.info.server_version // 10_000, postgres_coordinator.count(one)
            (free,) = next(
                one.execute(
                    "SELECT current_setting('max_connections')::int - sum(numbackends) "
                    "- current_setting('superuser_reserved_connections')::int FROM pg_stat_database"
                )
            )
        # This look has three of them.
        room = (free + 3) // CONNECTIONS
        if not (room or workers):
            raise BadDatabase(
                f"A worker needs {CONNECTIONS} connections to {self.name}. Raise max_connections."
            )
        return f"{self.name}, PostgreSQL {release}; workers running: {workers}, with room for {room} more"

    @contextmanager
    def join(self, on_lost: Callable[[], None]) -> Iterator[Coordinator]:
        with ExitStack() as stack:
            locks, notices = stack.enter_context(self._connect()), stack.enter_context(self._connect())
            self._require_sessions(locks, notices)
            self._coordinator = postgres_coordinator.PostgresCoordinator(locks, on_lost)
            stack.callback(setattr, self, "_coordinator", None)
            stack.enter_context(self._coordinator.listening(notices))
            yield self._coordinator

    def _connect(self) -> postgres_coordinator.Connection:
        _, options = self.engine.dialect.create_connect_args(self.engine.url)
        # So that a worker which is cut off finds out before the server gives its work away.
        options = {**options, **_OPTIONS, "autocommit": True, "tcp_user_timeout": SILENCE * 1000 // 2}
        try:
            return psycopg.connect(**options)
        except psycopg.Error as error:
            raise BadDatabase(f"Can't open {self.name}: {str(error).splitlines()[0]}") from None

    def _require_sessions(
        self, one: postgres_coordinator.Connection, other: postgres_coordinator.Connection
    ) -> None:
        """Refuse a transaction pooler.

        It lends one session to several clients, who would then share its locks.
        """
        own = _session(one)
        with other.transaction():
            if _session(other) == own or _session(one) != own:
                raise BadDatabase(
                    f"{self.name} is a transaction pooler, through which workers can't hold locks. "
                    "Connect to the server itself, or pool by session."
                )


class _Thread(threading.local):
    connection: Connection | None = None
    """That of its innermost read, or else of its last write."""


def _session(connection: postgres_coordinator.Connection) -> int:
    return int(next(connection.execute("SELECT pg_backend_pid()"))[0])


def _to_json(value: object) -> str:
    """Serialise JSON with each NUL replaced.

    `->>` fails on a body with a NUL anywhere in it. The replacement's escape is in capitals, which `dumps`
    never writes.
    """
    return _swap(json.dumps(value), r"\u0000", r"\uFFFD")


def _from_json(text: str | bytes) -> Any:
    return json.loads(_swap(text if isinstance(text, str) else text.decode(), r"\uFFFD", r"\u0000"))


def _swap(text: str, escape: str, other: str) -> str:
    if escape not in text:
        return text
    return re.sub(r"\\\\|\\u....", lambda found: other if found[0] == escape else found[0], text)


class _WithoutNul(StrDumperUnknown):
    """Replaces each NUL in a parameter. PostgreSQL's text can't hold one, and a command's output may."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    connection.adapters.register_dumper(str, _WithoutNul)
