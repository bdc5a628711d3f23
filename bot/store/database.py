"""Opens the database, brings its schema up to date, and hands out transactions."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from alembic.util import CommandError
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlalchemy.orm import Session

from bot.store import schema
from bot.store.backend import Backend, BadDatabase
from bot.store.sqlite import Sqlite
from bot.store.tables import Row

if TYPE_CHECKING:
    from sqlalchemy.dialects.sqlite import Insert


T = TypeVar("T")

IN_ONE_STATEMENT = 5_000
"""Ids, well within what either database takes as parameters."""


def batches(items: Sequence[T], size: int = IN_ONE_STATEMENT) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Database:
    def __init__(self, url: str, migrations: Path = schema.MIGRATIONS) -> None:
        self.url, self._backend = url, backend_for(url)
        self._writer = threading.Lock()  # SQLite's own waiters would poll.
        self.engine, self.name, self.join = self._backend.engine, self._backend.name, self._backend.join
        self.examine = self._backend.examine
        self._scrubbed = False  # The last process may have died with one to do.
        try:
            self._backend.create()
            self._migrate(migrations)
        except CommandError:
            raise BadDatabase(f"{self.name} was written by a newer Countersign. Upgrade this one.") from None
        except (OSError, DatabaseError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise BadDatabase(f"Can't open {self.name}: {cause}") from None

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open one consistent snapshot, which holds up no writer."""
        with self._backend.reading() as connection, Session(connection, autoflush=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Open the one write transaction among all workers. Never hold it across a network call."""
        with self._writer, Session(self.engine, expire_on_commit=False) as session, session.begin():
            self._backend.begin_writing(session.connection())
            yield session

    def insert_new(self, table: type[Row]) -> "Insert":
        """Return an INSERT that passes over the rows which are there already."""
        insert: Insert = import_module(f"sqlalchemy.dialects.{self.engine.name}").insert(table)
        return insert.on_conflict_do_nothing()

    def scrub(self) -> None:
        """Overwrite deleted text that would otherwise linger on the disk."""
        with self._writer:
            self._scrubbed = self._backend.scrub()

    def finish_scrubbing(self) -> None:
        """Scrub again if a long read, such as a backup, was in the way last time."""
        if not self._scrubbed:
            self.scrub()

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self, migrations: Path) -> None:
        with self._backend.migrating() as connection:
            if not schema.is_behind(connection, migrations):
                return
            if self._backend.workers():
                raise BadDatabase(
                    f"This release must upgrade {self.name}, which an earlier one is serving. "
                    "Stop every worker first."
                )
            schema.upgrade(connection, migrations=migrations)


def backend_for(url: str) -> Backend:
    if url.startswith("sqlite"):
        return Sqlite(make_url(url))
    from bot.store.postgres import Postgres  # Its driver is slow to load.

    # The parser's own message may quote the password.
    with suppress(ArgumentError, ValueError):
        return Postgres(make_url(url))
    raise BadDatabase("That is no address like postgresql://user:password@host:5432/countersign.")
