"""Copies every row from one kind of database to the other, a few at a time, and checks what arrived."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    URL,
    Connection,
    Integer,
    Row,
    Table,
    Text,
    cast,
    column,
    func,
    insert,
    select,
    table,
    text,
)

from bot.store import schema
from bot.store.backend import Backend, BadDatabase
from bot.store.database import backend_for
from bot.store.snapshot import Snapshot, explaining, snapshot

BATCH = 200
"""Few, as one row may be a whole transcript."""

Rows = Sequence[Row[Any]]


@dataclass
class _Checksum:
    """A count and a checksum, which are the same for the same rows in any order."""

    rows: int = 0
    checksum: int = 0

    def add(self, rows: Rows) -> None:
        for row in rows:
            # PostgreSQL's text can't hold a NUL, so the backend stores U+FFFD for it.
            values = [one.replace("\0", "\ufffd") if isinstance(one, str) else one for one in row]
            self.checksum += int.from_bytes(hashlib.blake2b(repr(values).encode(), digest_size=16).digest())
        self.rows += len(rows)


def copy_to(file: Path, url: str) -> dict[str, int]:
    """Copy an SQLite install or a backup to PostgreSQL, all or none, and return the rows by table.

    DBOS's tables stay behind, as a worker queues every unfinished step anew.
    """
    target, origin = backend_for(url), URL.create("sqlite", database=str(file)).render_as_string()
    with ExitStack() as stack:
        stack.callback(target.engine.dispose)
        stack.enter_context(_without_worker(file, origin))
        source = stack.enter_context(snapshot(origin))
        # A worker that starts from now on waits for this transaction.
        with explaining(f"Nothing was copied to {target.name}"), target.migrating() as connection:
            _require_no_workers(target)
            counts = transfer(source, connection, target.name)
            schema.upgrade(connection)
            for name in counts.keys() & connection.dialect.get_table_names(connection):
                connection.exec_driver_sql(f'ANALYZE "{name}"')
    return counts


@contextmanager
def _without_worker(file: Path, url: str) -> Iterator[None]:
    """Lock out the file's one worker. None can be running where nothing can be written."""
    with ExitStack() as stack:
        try:
            if file.is_file() and os.access(file.parent, os.W_OK):
                stack.enter_context(backend_for(url).join(lambda: None))
        except BadDatabase:
            raise BadDatabase(f"countersign serve is running on {file}. Stop it first.") from None
        yield


def _require_no_workers(target: Backend) -> None:
    with target.join(lambda: None) as coordinator:
        if coordinator.size > 1:
            raise BadDatabase(f"countersign serve is running on {target.name}. Stop every worker first.")


def transfer(source: Snapshot, target: Connection, name: str) -> dict[str, int]:
    """Copy all tables within the target's transaction, and return the rows by table.

    The target ends at the source's version.
    """
    if schema.version_of(target) not in (None, *schema.versions()[schema.versions().index(source.version) :]):
        raise BadDatabase(f"{name} has the tables of a later version or another program. Use a new database.")
    schema.upgrade(target, source.version)
    tables = schema.tables_at(source.version)
    if used := [one.name for one in tables if target.scalar(select(1).select_from(one).limit(1))]:
        raise BadDatabase(f"{name} already holds data, in {used[0]}. Use a new database.")
    counts = {one.name: _copy_table(one, source.connection, target) for one in tables}
    for one in tables:
        if "id" in one.primary_key.columns:
            give_ids_after(target, one.name, last_id(source.connection, one.name))
    return counts


def last_id(connection: Connection, name: str) -> int:
    """Return the highest id that a table has ever given.

    Its row may be erased, and a button may still carry it.
    """
    ever = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :name",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))",
    }[connection.dialect.name]
    present = select(func.max(column("id", Integer))).select_from(table(name))
    return max(connection.scalar(text(ever), {"name": name}) or 0, connection.scalar(present) or 0)


def give_ids_after(connection: Connection, name: str, last: int) -> None:
    statements = {
        "sqlite": (
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ),
        "postgresql": ("SELECT setval(pg_get_serial_sequence(:name, 'id'), greatest(:last, 1), :last > 0)",),
    }[connection.dialect.name]
    for statement in statements:
        connection.execute(text(statement), {"name": name, "last": last})


def _copy_table(one: Table, source: Connection, target: Connection) -> int:
    columns = (column(c.name, None if isinstance(c.type, JSON) else c.type.as_generic()) for c in one.c)
    adding, names = insert(table(one.name, *columns)), one.c.keys()
    sent, arrived = _Checksum(), _Checksum()
    for rows in _batches(source, one):
        target.execute(adding, [dict(zip(names, row, strict=True)) for row in rows])
        sent.add(rows)
    for rows in _batches(target, one):
        arrived.add(rows)
    if arrived != sent:
        raise BadDatabase(f"The rows of {one.name} did not arrive as they were sent, so nothing was kept.")
    return sent.rows


def _batches(connection: Connection, one: Table) -> Iterator[Rows]:
    """Yield a table's rows in batches. JSON stays text, which keeps its null apart from SQL's."""
    query = select(*(cast(c, Text) if isinstance(c.type, JSON) else c for c in one.c))
    with connection.execute(query.execution_options(yield_per=BATCH)) as result:
        yield from result.partitions()
