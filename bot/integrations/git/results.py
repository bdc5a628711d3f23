"""Remembers on disk what commands printed, for one git tree with one set-up."""

import gzip
import hashlib
import zlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from agents.base import Alive
from agents.interfaces.repository import CommandResult
from bot.sandbox.folders import locked

_RESULT = TypeAdapter(CommandResult)


def _name(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class StoredResults:
    folder: Path
    alive: Alive

    @classmethod
    def of(cls, cache: Path, key: object, alive: Alive) -> "StoredResults":
        """Return the results under a key, whose `repr` holds all that they depend on."""
        return cls(cache / _name(key), alive)

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.folder, self.alive)

    def get(self, line: str) -> CommandResult | None:
        try:
            return _RESULT.validate_json(gzip.decompress(self._file(line).read_bytes()))
        except (OSError, EOFError, zlib.error, ValueError):
            return None  # A file that a crash left half written fails its checksum.

    def put(self, line: str, result: CommandResult) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._file(line).write_bytes(gzip.compress(_RESULT.dump_json(result), compresslevel=1))

    def drop(self, line: str) -> None:
        self._file(line).unlink(missing_ok=True)

    def _file(self, line: str) -> Path:
        return self.folder / f"{_name(line)}.json.gz"
