"""The schema's versions: which one a database is at, what it has, and the way to a later one."""

from functools import cache
from importlib import resources
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, NullPool, Table, create_engine

MIGRATIONS = Path(str(resources.files("migrations")))


def config(connection: Connection | None, migrations: Path = MIGRATIONS) -> Config:
    made = Config(attributes={"connection": connection})
    made.set_main_option("script_location", str(migrations).replace("%", "%%"))
    return made


def upgrade(connection: Connection, to: str = "head", migrations: Path = MIGRATIONS) -> None:
    """Migrate the database, within the caller's transaction."""
    command.upgrade(config(connection, migrations), to)


def version_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def is_behind(connection: Connection, migrations: Path) -> bool:
    """Return whether it needs migrating. Raise CommandError if a later release wrote it."""
    scripts, current = ScriptDirectory.from_config(config(None, migrations)), version_of(connection)
    scripts.get_revisions(current or ())
    return current != scripts.get_current_head()


@cache
def versions() -> list[str]:
    """Return the schema's versions, latest first."""
    return [script.revision for script in ScriptDirectory.from_config(config(None)).walk_revisions()]


@cache
def tables_at(version: str) -> list[Table]:
    """Return a version's tables, each after those that it refers to.

    The models can't say, as they know only the latest.
    """
    with create_engine("sqlite://", poolclass=NullPool).connect() as scratch:
        upgrade(scratch, version)
        (found := MetaData()).reflect(scratch, only=lambda name, _: name != "alembic_version")
    return found.sorted_tables
