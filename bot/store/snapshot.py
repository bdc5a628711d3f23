"""Reads a database as it is at one moment. Unlike `Database`, this never creates, migrates or writes."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import DBAPIError

from bot.store import schema
from bot.store.backend import BadDatabase
from bot.store.database import backend_for


@dataclass(frozen=True)
class Snapshot:
    name: str
    connection: Connection
    version: str


@contextmanager
def snapshot(url: str) -> Iterator[Snapshot]:
    backend = backend_for(url)
    with ExitStack() as stack:
        stack.callback(backend.engine.dispose)
        with explaining(f"Can't read {backend.name}"):
            file = file_of(url)
            connection = stack.enter_context(_reading(file) if file else backend.reading())
            version = schema.version_of(connection)
        if version is None:
            raise BadDatabase(f"{backend.name} holds nothing of Countersign's.")
        if version not in schema.versions():
            raise BadDatabase(f"{backend.name} was written by a newer Countersign. Upgrade this one.")
        yield Snapshot(backend.name, connection, version)


def file_of(url: str) -> Path | None:
    """Return the database's file, or None if it is on a server."""
    return Path(make_url(url).database or "") if url.startswith("sqlite") else None


@contextmanager
def explaining(what: str) -> Iterator[None]:
    """Turn a storage error into BadDatabase. Only its first line is kept, as the rest quotes the rows."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (DBAPIError, sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise BadDatabase(f"{what}: {str(cause).partition(chr(10))[0]}") from None


@contextmanager
def _reading(file: Path) -> Iterator[Connection]:
    # SQLite says only "unable to open", whatever the cause.
    file.stat()
    address = f"{file.absolute().as_uri()}?mode=ro"
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(address, uri=True, isolation_level=None, timeout=30),
        poolclass=NullPool,
    )
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN")
        yield connection
