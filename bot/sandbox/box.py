"""Runs one shell script in a sandbox. Nothing of the host is there unless it is asked for."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from agents.base import Alive, Failure, require_alive
from bot.sandbox.watch import MB, Ended
from bot.settings import Limits

PATH = "/tools:/usr/local/bin:/usr/bin:/bin"
THREADS = 8192
FILE_MB = 2048
SPARE_DISK_MB = 256
ENGINE_SOCKETS = ("/run/docker.sock", "/var/run/docker.sock", "/run/podman/podman.sock")

_ENVIRONMENT = {"PATH": PATH, "HOME": "/tmp", "USER": "bench", "LANG": "C.UTF-8", "CI": "true"}
# A new session is a scheduling group of its own, which `nice` alone does not lower.
_RESTRAINT = f"""
{{ echo 1000 >/proc/self/oom_score_adj; echo 10 >/proc/self/autogroup; ulimit -u {THREADS}; }} 2>/dev/null
ulimit -c 0 -f {FILE_MB * 1024} 2>/dev/null
exec nice -n 10 bash -c "$0" bash "$@"
"""


class Backend(Protocol):
    """What keeps a command in. Its `str` names it to a person."""

    @property
    def probe(self) -> str:
        """Canaries of its own: a script that prints a line for each promise that is not kept."""

    def toolchains(self) -> str:
        """Changes whenever what was installed with its programs may no longer fit them."""

    def run(self, box: "Box", command: Sequence[str | bytes], stdin: bytes) -> Ended: ...

    def fix(self, cause: str) -> str:
        """What a person can do when it fails its self-test in this way."""


def places(folder: Path, *names: str) -> dict[str, Path]:
    """New folders within this one, each to be shown at the root under its name."""
    for name in names:
        (folder / name).mkdir(parents=True)
    return {f"/{name}": folder / name for name in names}


@dataclass(frozen=True)
class Relay:
    """A command's only way out: a program that runs it, and that talks to the bot's proxy over two pipes."""

    command: Sequence[str]
    stdin: int
    stdout: int


@dataclass(frozen=True)
class Box:
    backend: Backend
    home: Path
    """The data folder."""
    limits: Limits
    alive: Alive
    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    """Both by their place inside."""
    environment: Mapping[str, str] = field(default_factory=dict)
    borrowed: Sequence[Path] = ()
    """More of the host to show, read-only and at the same place."""
    relay: Relay | None = None

    def run(self, script: str, *arguments: str | bytes, stdin: bytes = b"") -> Ended:
        require_alive(self.alive)
        command = ["bash", "-c", _RESTRAINT, script, *arguments]
        if not self.relay:
            return self.backend.run(self, command, stdin)
        ended = self.backend.run(self, [*self.relay.command, *command], b"")
        # The relay has taken standard output, so all that the command printed is on standard error.
        return ended if ended.err.startswith(b"bwrap:") else replace(ended, out=ended.err)

    @property
    def variables(self) -> dict[str, str]:
        return {**_ENVIRONMENT, **self.environment}

    @property
    def start(self) -> str:
        return "/bench" if "/bench" in {*self.readable, *self.writable} else "/"

    @property
    def tmpfs_bytes(self) -> int:
        return self.limits.memory_mb * MB // 4

    def showable(self, paths: Iterable[Path]) -> list[Path]:
        """Of these parts of the host, the outermost files and folders. Never a socket."""
        runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        sockets = (*ENGINE_SOCKETS, f"{runtime}/docker.sock", f"{runtime}/podman/podman.sock")
        private = [Path(os.path.realpath(path)) for path in (self.home, Path.home(), ".env", *sockets)]
        shown: list[Path] = []
        for path in paths:
            if not (path.is_file() or path.is_dir()) or any(path.is_relative_to(other) for other in shown):
                continue
            if inside := [secret for secret in private if secret.is_relative_to(path.resolve())]:
                raise Failure(f"The sandbox needs {path}, but must not see {inside[0]}. Move one of them.")
            shown.append(path)
        return shown

    def writable_beside(self, shown: Sequence[Path]) -> dict[str, Path]:
        """With a toolchain under /tmp, a link left there could redirect the next command's mounts."""
        return {
            place: folder
            for place, folder in self.writable.items()
            if not any(path.is_relative_to(place) for path in shown)
        }

    def crowding(self) -> str | None:
        full = self.writable and shutil.disk_usage(self.home).free < SPARE_DISK_MB * MB
        return "the disk is nearly full" if full else None
