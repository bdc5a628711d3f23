"""Opens the database, brings its schema up to date, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import create_engine, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from bot.store.turns import Turns


class BadDatabase(Exception):
    """Says in one line why the database can't be used."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self.engine = create_engine(url, pool_size=16, max_overflow=-1, connect_args={"timeout": 30})
        self.file = Path(self.engine.url.database or "")
        self._turns = Turns()
        event.listen(self.engine, "connect", _configure)
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.file.touch(mode=0o600)
            self._migrate()
        except CommandError:
            raise BadDatabase(f"{self.file} was written by a newer Countersign. Upgrade this one.") from None
        except (OSError, DatabaseError) as error:
            raise BadDatabase(f"Can't open {self.file}: {getattr(error, 'orig', error)}") from None

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent snapshot, which holds up no writer."""
        with Session(self.engine, autoflush=False) as session:
            session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Never hold this across a network call."""
        with self._turns.take(), Session(self.engine, expire_on_commit=False) as session, session.begin():
            session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session

    def scrub(self) -> None:
        """Empty the write-ahead log, where deleted text would otherwise linger."""
        with self._turns.take(), self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(resources.files("migrations")).replace("%", "%%"))
        with self.write() as session:
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
