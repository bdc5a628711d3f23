"""The interface behind which SQLite and PostgreSQL differ."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine

from bot.store.coordinator import Coordinator


class BadDatabase(Exception):
    """The database can't be used. The message says why, in one line."""


class Backend(Protocol):
    engine: Engine
    name: str
    """For messages, so it has no password."""

    def create(self) -> None:
        """Create or check whatever must be there before the first connection."""

    def reading(self) -> AbstractContextManager[Connection]:
        """Open one consistent snapshot, which holds up no writer."""

    def begin_writing(self, connection: Connection) -> None:
        """Wait until this connection is the only writer."""

    def migrating(self) -> AbstractContextManager[Connection]:
        """Open one transaction as the only writer, in which tables may be changed too."""

    def scrub(self) -> bool:
        """Overwrite deleted text where it would linger. Return False if a reader still needs it."""

    def workers(self) -> int:
        """Return how many workers are running."""

    def examine(self) -> str:
        """Describe the database for `doctor`. Raise BadDatabase if a worker could not use it."""

    def join(self, on_lost: Callable[[], None]) -> AbstractContextManager[Coordinator]:
        """Join as a worker. `on_lost` must end the process, as the others are taking its work over."""
