"""Carries every row from one kind of database to the other, a few at a time, and checks what arrived."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    JSON,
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
from bot.store.backend import BadDatabase
from bot.store.snapshot import Snapshot

BATCH = 200
"""Few, as one row may be a whole transcript."""

Rows = Sequence[Row[Any]]


@dataclass
class _Tally:
    """The same for the same rows in any order."""

    rows: int = 0
    checksum: int = 0

    def add(self, rows: Rows) -> None:
        for row in rows:
            # PostgreSQL's text can't hold a NUL, so the backend stores U+FFFD for it.
            values = [one.replace("\0", "\ufffd") if isinstance(one, str) else one for one in row]
            self.checksum += int.from_bytes(hashlib.blake2b(repr(values).encode(), digest_size=16).digest())
        self.rows += len(rows)


def transfer(source: Snapshot, target: Connection, name: str) -> dict[str, int]:
    """Within the target's transaction, which ends at the source's version. Returns the rows by table."""
    if schema.version_of(target) not in (None, *schema.versions()[schema.versions().index(source.version) :]):
        raise BadDatabase(f"{name} has the tables of a later version or another program. Use a new database.")
    schema.upgrade(target, source.version)
    tables = schema.tables_at(source.version)
    if used := [one.name for one in tables if target.scalar(select(1).select_from(one).limit(1))]:
        raise BadDatabase(f"{name} already holds data, in {used[0]}. Use a new database.")
    counts = {one.name: _carry(one, source.connection, target) for one in tables}
    for one in tables:
        if "id" in one.primary_key.columns:
            give_ids_after(target, one.name, last_id(source.connection, one.name))
    return counts


def last_id(connection: Connection, name: str) -> int:
    """The highest that the table has ever given. Its row may be erased, and a button may still carry it."""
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


def _carry(one: Table, source: Connection, target: Connection) -> int:
    columns = (column(c.name, None if isinstance(c.type, JSON) else c.type.as_generic()) for c in one.c)
    adding, names = insert(table(one.name, *columns)), one.c.keys()
    sent, arrived = _Tally(), _Tally()
    for rows in _batches(source, one):
        target.execute(adding, [dict(zip(names, row, strict=True)) for row in rows])
        sent.add(rows)
    for rows in _batches(target, one):
        arrived.add(rows)
    if arrived != sent:
        raise BadDatabase(f"The rows of {one.name} did not arrive as they were sent, so nothing was kept.")
    return sent.rows


def _batches(connection: Connection, one: Table) -> Iterator[Rows]:
    """JSON stays text, which keeps its null apart from SQL's."""
    query = select(*(cast(c, Text) if isinstance(c.type, JSON) else c for c in one.c))
    with connection.execute(query.execution_options(yield_per=BATCH)) as result:
        yield from result.partitions()
