"""Copies an SQLite install, or a backup, to PostgreSQL: all of it or none."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import URL

from bot.store import schema
from bot.store.backend import Backend, BadDatabase
from bot.store.database import backend_for
from bot.store.snapshot import explaining, snapshot
from bot.store.transfer import transfer


def copy_to(file: Path, url: str) -> dict[str, int]:
    """Returns the rows by table. DBOS's tables stay behind: a worker queues every unfinished step anew."""
    target, origin = backend_for(url), URL.create("sqlite", database=str(file)).render_as_string()
    with ExitStack() as stack:
        stack.callback(target.engine.dispose)
        stack.enter_context(_unserved(file, origin))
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
def _unserved(file: Path, url: str) -> Iterator[None]:
    """Takes the place of its one worker, which can't be running where nothing can be written."""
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
