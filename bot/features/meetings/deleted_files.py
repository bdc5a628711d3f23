"""Forgets the runs that were started from a file, once it is deleted."""

from contextlib import suppress

from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.events.requests import Deletion
from bot.store import runs


def on_deletion(engine: Engine, _: str, deletion: Deletion) -> None:
    forget_runs_of(engine, deletion.file)


def forget_runs_of(engine: Engine, file: str) -> None:
    with engine.database.read() as session:
        affected = runs.of_file(session, file)
    for run in affected:
        with suppress(Refused):
            control.forget(engine, run, "file deleted")
