"""`countersign backup`, `copy-to` and `audit`. None of them changes the bot's database."""

import datetime as dt
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.errors import configured, fail
from bot.text import printable

if TYPE_CHECKING:
    from bot.settings import Settings

cli = typer.Typer()


@cli.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file. It will be an SQLite database.")]) -> None:
    """Back up the bot's database, SQLite or PostgreSQL, whether or not the bot is running."""
    from bot.store.backup import back_up

    with _interruptible() as settings:
        name = back_up(settings.bot_database, file)
    print(printable(f"Backed up {name} to {file} ({file.stat().st_size / 1e6:,.1f} MB)."))


@cli.command()
def copy_to(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/countersign.")],
    file: Annotated[
        Path | None, typer.Option("--from", help="A backup to copy, in place of the bot's database.")
    ] = None,
) -> None:
    """Copy the SQLite database, or a backup, to PostgreSQL. Stop the bot first."""
    from agents.text import counted
    from bot.settings import database_url
    from bot.store import transfer
    from bot.store.database import backend_for
    from bot.store.snapshot import file_of

    with _interruptible() as settings:
        if not url.startswith("postgres"):
            fail("URL must name a PostgreSQL database, as in postgresql://user@host/countersign.")
        url = database_url(url, "URL")
        if not (file := file or file_of(settings.bot_database)):
            fail("DATABASE_URL already names PostgreSQL. Say which SQLite file to copy, with --from FILE.")
        rows = transfer.copy_to(file, url)
    held = f"{counted(rows['runs'], 'run')}, {counted(rows['records'], 'record')}"
    print(
        printable(f"Copied {file} to {backend_for(url).name}, and checked all {sum(rows.values()):,} rows.")
    )
    print(f"It holds {held}. Next, set DATABASE_URL to the URL that you gave, and start countersign serve.")
    print("The file is unchanged. Don't serve from it again: it would repeat what the copy goes on to do.")


@cli.command()
def audit(
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, in UTC.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each entry.")] = False,
) -> None:
    """Print who did what, and when, as CSV. It holds no meeting text."""
    from bot.store.audit import entries, write_csv, write_json
    from bot.store.snapshot import explaining, snapshot

    first, last = _day("--since", since), _day("--until", until)
    if first and last and first > last:
        fail(f"--since {first} is after --until {last}.")
    with (
        _interruptible() as settings,
        snapshot(settings.bot_database) as source,
        explaining("The export is incomplete"),
    ):
        (write_json if as_json else write_csv)(entries(source.connection, first, last), sys.stdout)
        sys.stdout.flush()


def _day(option: str, given: str | None) -> dt.date | None:
    try:
        return None if given is None else dt.date.fromisoformat(given)
    except ValueError:
        fail(f"{option} takes a date such as 2026-03-04, and “{given}” is not one.")


@contextmanager
def _interruptible() -> Iterator["Settings"]:
    """Load the settings, and treat SIGTERM as Ctrl-C, so that a stopped command clears up after itself."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with configured() as settings:
            yield settings
    finally:
        signal.signal(signal.SIGTERM, before)
