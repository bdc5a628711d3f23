"""Opens the bot's own database for a command that runs beside the bot, from any working directory."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.errors import configured, fail

if TYPE_CHECKING:
    from bot.engine.core import Engine

STARTED_IN = "started-in"
"""The file in the data folder that names the folder in which the bot last started."""

Folder = Annotated[
    Path | None,
    typer.Option(
        help="The folder with the bot's countersign.toml and .env.",
        show_default="this one if it has a countersign.toml, or else where serve last ran",
        exists=True,
        file_okay=False,
    ),
]


def note_start(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / STARTED_IN).write_bytes(os.fsencode(Path.cwd()))


@contextmanager
def beside_bot(folder: Path | None) -> Iterator["Engine"]:
    """Yield an engine on the bot's database, which it neither creates nor upgrades. It runs no step."""
    from bot.cli.terminal import Terminal, engine_for
    from bot.store import schema
    from bot.store.snapshot import snapshot

    with ExitStack() as stack:
        with chdir(folder or _settings_folder()):
            settings = stack.enter_context(configured())
            with snapshot(settings.bot_database) as found:
                if found.version != schema.versions()[0]:
                    fail(f"{found.name} is from an earlier release. Restart the bot on this one first.")
            engine = stack.enter_context(engine_for(settings.offline(), url=settings.bot_database))
        yield replace(engine, frontend=Terminal(settings.home))


def _settings_folder() -> Path:
    """Pass over a working directory with no countersign.toml, as its .env may be another program's."""
    from bot.settings import CONFIG_FILE, Environment

    home = Path(os.environ.get("COUNTERSIGN_HOME") or Environment.model_fields["countersign_home"].default)
    note = home.expanduser() / STARTED_IN
    if CONFIG_FILE.exists() or not note.exists():
        return Path()
    started_in = Path(os.fsdecode(note.read_bytes()))
    return started_in if started_in.is_dir() else Path()
