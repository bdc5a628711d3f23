"""The SQLite backend: a database in a file, for one worker."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from bot.store.backend import BadDatabase
from bot.store.coordinator import Coordinator

SCRUB_WAIT_MS = 3000
"""For readers to finish. Nobody can write meanwhile."""


class Sqlite:
    def __init__(self, url: URL) -> None:
        self.engine = create_engine(
            url, pool_size=16, max_overflow=-1, hide_parameters=True, connect_args={"timeout": 30}
        )
        self.name = url.database or ""
        event.listen(self.engine, "connect", _configure)

    def create(self) -> None:
        file = Path(self.name)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def begin_writing(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """Open a transaction with foreign keys off, and check them at its end.

        SQLite alters a table by dropping it for a copy, which would delete the rows that refer to it.
        """
        with self.engine.begin() as connection:
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            self.begin_writing(connection)
            yield connection
            changed = connection.exec_driver_sql("SELECT total_changes()").scalar()
            if changed and (orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
                raise BadDatabase(
                    f"{self.name} is left as it was: rows of {orphan[0]} would refer to nothing."
                )

    def scrub(self) -> bool:
        with self.engine.connect() as connection:
            connection.detach()
            connection.exec_driver_sql(f"PRAGMA busy_timeout={SCRUB_WAIT_MS}")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy

    def workers(self) -> int:
        if not Path(f"{self.name}.lock").exists():
            return 0
        try:
            with self.join(lambda: None):
                return 0
        except BadDatabase:
            return 1

    def examine(self) -> str:
        return self.name

    @contextmanager
    def join(self, on_lost: Callable[[], None]) -> Iterator[Coordinator]:
        """Lock the database for this process.

        A second one would take the first one's steps for abandoned, and run them again.
        """
        try:
            lock = FileLock(f"{self.name}.lock", blocking=False).acquire()
        except Timeout:
            raise BadDatabase(
                f"Another Countersign is already running on {self.name}. Several workers need PostgreSQL."
            ) from None
        with lock:
            yield Coordinator()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
