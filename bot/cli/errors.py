"""Prints progress and faults to standard error, and ends a command that can't go on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from bot.text import printable

if TYPE_CHECKING:
    from bot.settings import Settings


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def fail(cause: str) -> NoReturn:
    say(f"countersign: {cause}")
    raise typer.Exit(1)


@contextmanager
def configured() -> Iterator["Settings"]:
    """Load the settings. A fault in the set-up, then or later, ends the command with one line."""
    from bot.settings import BadSettings, Settings
    from bot.store.backend import BadDatabase

    try:
        yield Settings.load()
    except BrokenPipeError:
        raise
    except (BadSettings, BadDatabase, OSError) as fault:
        fail(str(fault))
