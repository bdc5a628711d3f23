"""Backs up either kind of database as one SQLite file, which `serve` can open and `copy-to` can restore."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from sqlalchemy import Connection, NullPool, create_engine, inspect

from bot.store.backend import BadDatabase
from bot.store.snapshot import Snapshot, explaining, snapshot
from bot.store.transfer import give_ids_after, last_id, transfer

ON_BUTTONS = ("runs", "steps", "blockers")
GAP = 1_000_000
"""More ids than are given between a backup and its restoring."""


def back_up(url: str, file: Path) -> str:
    """Write a backup to a new file, and return the database's name."""
    _require_vacant(file)
    with (
        snapshot(url) as source,
        explaining(f"No backup was written to {file}"),
        TemporaryDirectory(prefix=".unfinished-backup-", dir=file.parent) as folder,
    ):
        (draft := Path(folder, "backup")).touch(mode=0o600)
        _write(source, draft)
        _move_into_place(draft, file)
    return source.name


def _write(source: Snapshot, draft: Path) -> None:
    if same_kind := source.connection.dialect.name == "sqlite":
        with closing(sqlite3.connect(draft)) as copy:
            cast("sqlite3.Connection", source.connection.connection.driver_connection).backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(draft), poolclass=NullPool)
    with engine.begin() as connection:
        if not same_kind:
            transfer(source, connection, draft.name)
        if (verdict := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()) != "ok":
            raise BadDatabase(f"{source.name} is damaged, so no backup was kept: {verdict.splitlines()[-1]}")
        _prepare_for_restoring(connection)


def _prepare_for_restoring(connection: Connection) -> None:
    """Prepare the backup for being restored after Slack has moved on.

    A later button must not act on whatever is next given its id, and a card that waits here may have lost its
    buttons there. With no row in `catch_up`, the next start knows itself for a first one. Mapped
    rooms are read only from then on, as their meetings since the backup have been posted already.
    """
    for name in ON_BUTTONS:
        give_ids_after(connection, name, last_id(connection, name) + GAP)
    if inspect(connection).has_table("catch_up"):
        connection.exec_driver_sql("DELETE FROM catch_up")
    if inspect(connection).has_table("rooms"):
        connection.exec_driver_sql("UPDATE rooms SET since = NULL")
    connection.exec_driver_sql("UPDATE intents SET content = NULL WHERE key LIKE 'slack %'")
    connection.exec_driver_sql(
        "UPDATE runs SET undrawn = true WHERE state IN ('waiting', 'cancelled') OR id IN ("
        "SELECT run_id FROM records WHERE waits_since IS NOT NULL UNION "
        "SELECT run_id FROM steps WHERE state IN ('failed', 'asking', 'held', 'unsure'))"
    )


def _move_into_place(draft: Path, file: Path) -> None:
    """Give the finished draft its name. SQLite's commit has already put it on the disk."""
    try:
        file.hardlink_to(draft)  # Unlike a rename, it replaces nothing that has appeared meanwhile.
    except OSError:
        _require_vacant(file)
        draft.rename(file)  # Not every file system has links.
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _require_vacant(file: Path) -> None:
    if file.is_dir():
        raise BadDatabase(f"{file} is a folder. Name a new file, such as {file / 'countersign.db'}.")
    if os.path.lexists(file):
        raise BadDatabase(f"{file} already exists, and a backup replaces nothing. Name a new file.")
