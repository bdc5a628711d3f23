"""What differs between SQLite and PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine

from bot.store.coordinator import Coordinator


class BadDatabase(Exception):
    """Says in one line why the database can't be used."""


class Backend(Protocol):
    engine: Engine
    name: str
    """For messages, so it has no password."""

    def create(self) -> None:
        """Whatever must be there before the first connection."""

    def reading(self) -> AbstractContextManager[Connection]:
        """In one consistent snapshot, which holds up no writer."""

    def begin_writing(self, connection: Connection) -> None:
        """Waits until it is the only writer."""

    def migrating(self) -> AbstractContextManager[Connection]:
        """One transaction as the only writer, in which tables may be changed too."""

    def scrub(self) -> bool:
        """Overwrite deleted text where it would otherwise linger. False if a reader still needs it."""

    def workers(self) -> int:
        """How many are running."""

    def examine(self) -> str:
        """For `doctor`. Raises BadDatabase if a worker could not use it."""

    def join(self, on_lost: Callable[[], None]) -> AbstractContextManager[Coordinator]:
        """As a worker. `on_lost` must end the process, as the others are taking its work over."""
