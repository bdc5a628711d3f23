"""Opens and searches the database that a test has been given, SQLite or PostgreSQL."""

from pathlib import Path

from sqlalchemy import select

from bot.cli import terminal
from bot.routes import ROUTING
from bot.store.tables import Row


def engine_for(settings, routing=ROUTING):
    return terminal.engine_for(settings, routing, settings.database_url)


def on_disk(run):
    files = (path for path in run.engine.settings.home.rglob("*") if path.is_file())
    return b"".join([stored(run.engine.database), *(path.read_bytes() for path in files)]).decode("latin-1")


def stored(database):
    """Return every byte of an SQLite file, or every row on a server, where only a vacuum clears the files."""
    if database.engine.name == "sqlite":
        file = Path(database.name)
        return b"".join(path.read_bytes() for path in sorted(file.parent.glob(f"{file.name}*")))
    with database.read() as session:
        rows = (row for table in Row.metadata.sorted_tables for row in session.execute(select(table)))
        return "\n".join(str(value) for row in rows for value in row).encode()
