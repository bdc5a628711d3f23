"""A throw-away PostgreSQL server on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

HASTE = ("fsync=off", "full_page_writes=off")
"""Settings for speed. A commit then survives a crash of the server, though not one of the machine."""
_ENGLISH = ("--encoding=UTF8", "--locale-provider=icu", "--icu-locale=en")
"""A dictionary's sort order, which most servers have and SQLite does not."""


def programs() -> Path | None:
    """Return the folder of PostgreSQL's programs, which Debian keeps off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int
    options: tuple[str, ...]

    def url(self, database: str) -> str:
        return f"postgresql://countersign@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def database(self, like: str = "template1") -> Iterator[str]:
        """Create a database for the length of the block, and yield its name."""
        name = f"countersign_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like}")
        try:
            yield name
        finally:
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def start(self) -> None:
        settings = (f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=")
        options = " ".join(f"-c {one}" for one in (*settings, *self.options))
        self.run("pg_ctl", "start", "--wait", "-D", "data", "--log=log", f"--options={options}")

    def stop(self) -> None:
        """Stop the server at once, as a crash would."""
        self.run("pg_ctl", "stop", "-D", "data", "--mode=immediate")

    def run(self, program: str, *arguments: str) -> None:
        if not (folder := programs()):
            raise FileNotFoundError("PostgreSQL is not installed: apt-get install postgresql")
        command = [str(folder / program), *arguments]
        subprocess.run(command, cwd=self.folder, user=_owner(), env={}, check=True, stdout=subprocess.DEVNULL)

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement.encode())


@contextmanager
def server(*options: str) -> Iterator[Server]:
    with TemporaryDirectory(prefix="postgres-") as folder:
        if owner := _owner():
            shutil.chown(folder, owner)
        # The port is held meanwhile, as servers may be starting side by side.
        with socket.create_server(("127.0.0.1", 0)) as spare:
            started = Server(Path(folder), spare.getsockname()[1], options)
            started.run("initdb", "--no-sync", "--auth=trust", "-U", "countersign", *_ENGLISH, "data")
        started.start()
        try:
            yield started
        finally:
            started.stop()


def _owner() -> str | None:
    """Return the user to run as, since PostgreSQL refuses to run as root."""
    return "nobody" if os.geteuid() == 0 else None
