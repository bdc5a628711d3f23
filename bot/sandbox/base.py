"""The `Sandbox`, which runs a shell script and sees only those parts of the host that it is given."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from agents.base import Alive, Failure, Unworkable, require_alive
from bot.sandbox.process import MB, ProcessResult
from bot.sandbox.toolchains import Language, Toolchain
from bot.settings import Limits

THREADS = 8192
FILE_MB = 2048
SPARE_DISK_MB = 256
ETC_FILES = ("passwd", "group", "hosts")
ENGINE_SOCKETS = ("/run/docker.sock", "/var/run/docker.sock", "/run/podman/podman.sock")

# Without LANG, Java and older Pythons read files as ASCII. Without CI, test runners wait for changes, or
# write the snapshots that they should compare with.
_ENVIRONMENT = {"HOME": "/tmp", "USER": "bench", "LANG": "C.UTF-8", "CI": "true"}
# A new session is a scheduling group of its own, which `nice` alone does not lower. The command's own
# variables come last, so that they can't change the programs that confine it.
_WITH_LIMITS = f"""
{{ echo 1000 >/proc/self/oom_score_adj; echo 10 >/proc/self/autogroup; ulimit -u {THREADS}; }} 2>/dev/null
ulimit -c 0 -f {FILE_MB * 1024} 2>/dev/null
exec nice -n 10 env "PATH=${{0:+$0:}}$PATH" "$@"
"""


class Backend(Protocol):
    """A way of isolating commands, such as bubblewrap or a container. Its `str` names it to a person."""

    @property
    def probe(self) -> str:
        """Its own addition to the isolation check: a script that prints a line for each fault."""

    @property
    def path(self) -> str:
        """The PATH of its programs."""

    def toolchains(self, language: Language) -> Sequence[Toolchain]:
        """Return a language's versions: the one on PATH, and then the others, newest first."""

    def fingerprint(self) -> str:
        """Return a text that changes whenever installed dependencies may no longer fit its programs."""

    def run(self, sandbox: "Sandbox", command: Sequence[str | bytes], stdin: bytes) -> ProcessResult: ...

    def fix(self, cause: str) -> str:
        """Return what a person can do when it fails the isolation check in this way."""


def system_path(prefixes: Iterable[Path], *further: str) -> str:
    """Return a backend's PATH, which begins with the toolchains that `[sandbox]` names."""
    folders = (*(f"{prefix}/bin" for prefix in prefixes), "/tools:/usr/local/bin:/usr/bin:/bin", *further)
    return ":".join(filter(None, folders))


def make_mounts(folder: Path, *names: str) -> dict[str, Path]:
    """Create folders within this one, and return each by its mount point at the sandbox's root."""
    for name in names:
        (folder / name).mkdir(parents=True)
    return {f"/{name}": folder / name for name in names}


@dataclass(frozen=True)
class TunnelEnd:
    """A command's only network: a program that runs it, and talks to the bot's proxy over two pipes."""

    command: Sequence[str]
    stdin: int
    stdout: int


@dataclass(frozen=True)
class Sandbox:
    """A backend with the mounts, variables and limits for a command. Derive others with `replace`."""

    backend: Backend
    home: Path
    """The data folder."""
    limits: Limits
    alive: Alive
    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    """Both kinds of mount are keyed by their path inside."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Its PATH, if it has one, goes before the backend's."""
    toolchains: Sequence[Toolchain] = ()
    """Versions to show besides those on the backend's PATH."""
    host_paths: Sequence[Path] = ()
    """Further files and folders to mount, read-only and at the same path."""
    tunnel: TunnelEnd | None = None

    def run(self, script: str, *arguments: str | bytes, stdin: bytes = b"") -> ProcessResult:
        require_alive(self.alive)
        variables = [f"{name}={value}" for name, value in self.environment.items() if name != "PATH"]
        confined = ["bash", "-c", _WITH_LIMITS, self.environment.get("PATH", ""), *variables]
        command = [*confined, "bash", "-c", script, "bash", *arguments]
        if not self.tunnel:
            return self.backend.run(self, command, stdin)
        result = self.backend.run(self, [*self.tunnel.command, *command], b"")
        # The tunnel has taken standard output, so all that the command printed is on standard error.
        return result if result.err.startswith(b"bwrap:") else replace(result, out=result.err)

    @property
    def variables(self) -> dict[str, str]:
        """The variables with which the backend starts."""
        return {"PATH": self.backend.path, **_ENVIRONMENT}

    @property
    def start(self) -> str:
        return "/bench" if "/bench" in {*self.readable, *self.writable} else "/"

    @property
    def tmpfs_bytes(self) -> int:
        return self.limits.memory_mb * MB // 4

    def mountable(self, paths: Iterable[Path]) -> list[Path]:
        """Return the outermost of these files and folders.

        Raise if one holds a secret or a socket of ours.
        """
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

    def safely_writable(self, shown: Sequence[Path]) -> dict[str, Path]:
        """Return the writable mounts that have none of these paths within them.

        With a toolchain under /tmp, a link left there could redirect the next command's mounts.
        """
        return {
            place: folder
            for place, folder in self.writable.items()
            if not any(path.is_relative_to(place) for path in shown)
        }

    def require_disk_space(self) -> None:
        """Raise if the disk is nearly full, which is no verdict on the command and must not be remembered."""
        if self.writable and shutil.disk_usage(self.home).free < SPARE_DISK_MB * MB:
            raise Unworkable("The disk of the bot's data folder is nearly full. Free some space, and retry.")
