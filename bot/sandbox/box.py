"""Runs one shell script in bubblewrap. Nothing of the host is there unless it is asked for."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agents.base import Failure
from bot.sandbox.toolchains import toolchains
from bot.sandbox.watch import MB, Alive, Ended, carry_on, family, fed, watch
from bot.settings import Limits

PATH = "/tools:/usr/local/bin:/usr/bin:/bin"
PROCESSES = 512
THREADS = 8192
FILE_MB = 2048
SPARE_DISK_MB = 256

_ISOLATION = """--unshare-all --unshare-user --disable-userns --cap-drop ALL --uid 1000 --gid 1000
    --hostname bench --die-with-parent --new-session --clearenv --proc /proc --dev /dev"""
# Not all of /usr: applications and their settings live in /usr/src and /usr/local/etc.
_SYSTEM = [
    *(
        Path(prefix, part)
        for prefix in ("/usr", "/usr/local", "/")
        for part in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
    ),
    *map(
        Path, ("/etc/alternatives", "/etc/ld.so.cache", "/etc/protocols", "/etc/services", "/etc/mime.types")
    ),
    *map(Path, ("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates")),
]
_NAME_SERVICE = [Path("/etc/resolv.conf"), Path("/etc/hosts")]
_ENVIRONMENT = {"PATH": PATH, "HOME": "/tmp", "USER": "bench", "LANG": "C.UTF-8", "CI": "true"}
# A new session is a scheduling group of its own, which `nice` alone does not lower.
_RESTRAINT = f"""
{{ echo 1000 >/proc/self/oom_score_adj; echo 10 >/proc/self/autogroup; ulimit -u {THREADS}; }} 2>/dev/null
ulimit -c 0 -f {FILE_MB * 1024} 2>/dev/null
exec nice -n 10 bash -c "$0" bash "$@"
"""
# bubblewrap arms --die-with-parent only once it is running. This pipe closes whenever the bot ends.
_LIFELINE = "( {{ read -ru {0}; kill -KILL 0; }} >/dev/null 2>&1 & ); exec {0}<&-"


def places(folder: Path, *names: str) -> dict[str, Path]:
    """New folders within this one, each to be shown at the root under its name."""
    for name in names:
        (folder / name).mkdir(parents=True)
    return {f"/{name}": folder / name for name in names}


@dataclass(frozen=True)
class Box:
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
    network: bool = False

    def run(self, script: str, *arguments: str | bytes, stdin: bytes = b"") -> Ended:
        carry_on(self.alive)
        if not (bwrap := shutil.which("bwrap")):
            raise Failure("The sandbox needs bubblewrap. Install it: apt-get install bubblewrap")
        theirs, ours = os.pipe()
        with os.fdopen(theirs), os.fdopen(ours, "w"), fed(stdin) as source:
            prelude = _LIFELINE.format(theirs) + _RESTRAINT
            command = [bwrap, *self._options(), "--", "bash", "-c", prelude, script, *arguments]
            # bubblewrap's own environment can be read inside, at /proc/1/environ.
            process = subprocess.Popen(
                command,
                env={},
                cwd="/",
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                pass_fds=[theirs],
            )
            return watch(process, self.limits.command_seconds, self.alive, self._excess)

    def _options(self) -> Iterator[str]:
        yield from _ISOLATION.split()
        for place in ("/tmp", "/dev/shm"):
            yield from ("--size", str(self.limits.memory_mb * MB // 4), "--tmpfs", place)
        for place, folder in self.writable.items():
            # With a toolchain under /tmp, a link left there could redirect the next command's mounts.
            if not any(path.is_relative_to(place) for path in (*toolchains().paths, *self.borrowed)):
                yield from ("--bind", str(folder), place)
        for name in ("passwd", "group", "hosts"):
            yield from ("--ro-bind", str(Path(__file__).with_name("etc") / name), f"/etc/{name}")
        yield from self._host()
        for name, program in toolchains().programs.items():
            yield from ("--symlink", str(program), f"/tools/{name}")
        for place, folder in self.readable.items():
            yield from ("--ro-bind", str(folder), place)
        for name, value in {**_ENVIRONMENT, **self.environment}.items():
            yield from ("--setenv", name, value)
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")
        yield from ("--chdir", "/bench" if "/bench" in {*self.readable, *self.writable} else "/")
        if self.network:
            yield "--share-net"

    def _host(self) -> Iterator[str]:
        private = [path.resolve() for path in (self.home, Path.home(), Path(".env"))]
        shown: list[Path] = []
        for path in (*_SYSTEM, *toolchains().paths, *self.borrowed, *(_NAME_SERVICE if self.network else ())):
            if not path.exists() or any(path.is_relative_to(other) for other in shown):
                continue
            if inside := [secret for secret in private if secret.is_relative_to(path.resolve())]:
                raise Failure(f"The sandbox needs {path}, but must not see {inside[0]}. Move one of them.")
            shown.append(path)
            if path in _SYSTEM and path.is_symlink() and path.is_dir():
                yield from ("--symlink", str(path.resolve()), str(path))
            else:
                yield from ("--ro-bind", str(path), str(path))

    def _excess(self, pid: int) -> str | None:
        """Memory is measured, since an rlimit would count the terabytes that Node and Go merely reserve."""
        processes = family(pid)
        if len(processes) > PROCESSES:
            return f"it started over {PROCESSES} processes"
        if sum(processes.values()) > self.limits.memory_mb * MB:
            return f"it used over {self.limits.memory_mb} MB of memory"
        if self.writable and shutil.disk_usage(self.home).free < SPARE_DISK_MB * MB:
            return "the disk is nearly full"
        return None
