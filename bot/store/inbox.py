"""Stores events between their acknowledgement and their handling, so that a crash loses none."""

import threading
import time

from sqlalchemy import select, update

from bot.store.database import Database
from bot.store.tables import InboxRow


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._arrived: dict[object, tuple[str, str, float]] = {}
        self._storing = threading.Lock()

    def put(self, key: str, body: str, delay: float = 0) -> None:
        """Store an event, and return once it is committed. Those that arrive together share a commit."""
        self._arrived[mine := object()] = key, body, time.time() + delay
        with self._storing:
            batch = self._arrived.copy()
            if mine not in batch:
                return
            rows = [{"key": name, "body": text, "due": due} for name, text, due in batch.values()]
            # If this fails, its sender is told so, and the event must not be stored later after all.
            del self._arrived[mine], batch[mine]
            with self._database.write() as session:
                session.connection().execute(self._database.insert_new(InboxRow), rows)
            for stored in batch:
                del self._arrived[stored]

    def has(self, key: str) -> bool:
        with self._database.read() as session:
            return session.get(InboxRow, key) is not None

    def is_waiting(self, key: str) -> bool:
        """Return whether the event is stored, and not yet dealt with."""
        with self._database.read() as session:
            return session.scalar(select(InboxRow.due).filter_by(key=key)) is not None

    def waiting_before(self, key: str, prefix: str) -> list[str]:
        """Return the bodies of the waiting events that have lower keys with this prefix."""
        query = select(InboxRow.key, InboxRow.body).where(InboxRow.due > 0, InboxRow.key.startswith(prefix))
        with self._database.read() as session:
            return [body for other, body in session.execute(query) if body and other < key]

    def hasten(self) -> None:
        """Make every postponed event due now."""
        with self._database.write() as session:
            session.execute(update(InboxRow).where(InboxRow.due > time.time()).values(due=time.time()))

    def due(self, limit: int, prefix: str = "") -> list[str]:
        query = select(InboxRow.key).where(InboxRow.due <= time.time()).order_by(InboxRow.due).limit(limit)
        with self._database.read() as session:
            return list(session.scalars(query.where(InboxRow.key.startswith(prefix))))

    def still_due(self, key: str) -> InboxRow | None:
        with self._database.read() as session:
            return session.scalar(select(InboxRow).filter_by(key=key).where(InboxRow.due <= time.time()))

    def postpone(self, row: InboxRow, seconds: float, failed: bool) -> None:
        later = update(InboxRow).values(due=time.time() + seconds, tries=row.tries + failed)
        with self._database.write() as session:
            session.execute(later.filter_by(key=row.key))

    def done(self, row: InboxRow) -> None:
        with self._database.write() as session:
            session.execute(update(InboxRow).filter_by(key=row.key).values(due=None, body=None))
