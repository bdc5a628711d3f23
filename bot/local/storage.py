"""Tables that are read from memory and written through to SQLite, so that a killed process loses nothing."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from bot.local.models import Model

T = TypeVar("T", bound=Model)

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS things (kind TEXT, id TEXT, body BLOB, PRIMARY KEY (kind, id));
"""


class Storage:
    def __init__(self, folder: Path | None) -> None:
        if folder:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        place = folder / "workspace.sqlite" if folder else ":memory:"
        self._database = sqlite3.connect(place, isolation_level=None, check_same_thread=False)
        self._database.executescript(SCHEMA)
        self.lock = threading.RLock()
        self._watchers: set[Callable[[], object]] = set()

    def __del__(self) -> None:
        self._database.close()

    def read(self, kind: str, key: str) -> bytes:
        return self._run("SELECT body FROM things WHERE kind = ? AND id = ?", kind, key)[0]

    def read_all(self, kind: str) -> list[bytes]:
        return self._run("SELECT body FROM things WHERE kind = ? ORDER BY rowid", kind)

    def write(self, kind: str, key: str, body: bytes) -> None:
        upsert = (
            "INSERT INTO things VALUES (?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET body = excluded.body"
        )
        self._run(upsert, kind, key, body)
        self.notify()

    def erase(self, kind: str, key: str) -> None:
        self._run("DELETE FROM things WHERE kind = ? AND id = ?", kind, key)
        self.notify()

    def _run(self, statement: str, *values: str | bytes) -> list[bytes]:
        with self.lock:
            return [body for (body,) in self._database.execute(statement, values)]

    @contextmanager
    def watched(self, watcher: Callable[[], object]) -> Iterator[None]:
        with self.lock:
            self._watchers.add(watcher)
        try:
            yield
        finally:
            with self.lock:
                self._watchers.remove(watcher)

    def notify(self) -> None:
        with self.lock:
            for watcher in self._watchers:
                watcher()


class Table(Generic[T]):
    """The objects of one class, in the order in which they were first put. They are stored under its name."""

    def __init__(self, storage: Storage, kind: type[T]) -> None:
        self._storage, self._kind = storage, kind.__name__
        self._items = {item.id: item for item in map(kind.model_validate_json, storage.read_all(self._kind))}

    def __iter__(self) -> Iterator[T]:
        with self._storage.lock:
            return iter(list(self._items.values()))

    def __getitem__(self, key: str) -> T:
        return self._items[key]

    def get(self, key: str | None) -> T | None:
        return self._items.get(key or "")

    def put(self, item: T, **changes: object) -> T:
        item = item.model_copy(update=changes)
        body = item.model_dump_json().encode()
        with self._storage.lock:
            self._items[item.id] = item
            self._storage.write(self._kind, item.id, body)
        return item

    def drop(self, key: str) -> None:
        with self._storage.lock:
            self._items.pop(key, None)
            self._storage.erase(self._kind, key)
