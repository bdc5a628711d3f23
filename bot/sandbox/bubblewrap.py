"""The preferred backend: Linux namespaces around the host's own programs."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Self

from agents.base import Failure
from bot.sandbox.base import ETC_FILES, Sandbox, system_path
from bot.sandbox.host_programs import host_programs, host_toolchains
from bot.sandbox.process import MB, ProcessResult, process_tree, stdin_file, supervise, uses_over
from bot.sandbox.toolchains import Language, Toolchain

PROCESSES = 512
ENDING_SECONDS = 10

_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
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
# Distributions' toolchains link to their settings, in /etc.
_TOOLCHAIN_SETTINGS = (
    "java*",
    "crypto-policies",
    "pki/java",
    "maven/m2.conf",
    "maven/logging",
    "m2.conf",
    "fonts",
)
# Where a toolchain's folder can hold a login. A blank file is shown instead.
_LOGINS = (
    *("settings.xml", "conf/settings.xml", "gradle.properties", "management/jmxremote.password"),
    *("credentials", "credentials.toml", "etc/npmrc", "pip.conf"),
)
_ETC = Path(__file__).with_name("etc")
# bubblewrap arms --die-with-parent only once it is running. This pipe closes whenever the bot ends.
_END_WITH_BOT = '( {{ read -ru {0}; kill -KILL 0; }} >/dev/null 2>&1 & ); exec "$@" {0}<&-'


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    prefixes: tuple[Path, ...] = ()
    """The toolchains that `[sandbox]` names."""
    probe = ""

    @classmethod
    def find(cls, prefixes: tuple[Path, ...] = ()) -> Self | None:
        if absent := [prefix for prefix in prefixes if not prefix.is_dir()]:
            raise Failure(f"`sandbox.toolchains` names {absent[0]}, which is not a folder.")
        return cls(program, prefixes) if (program := shutil.which("bwrap")) else None

    def __str__(self) -> str:
        return "bubblewrap"

    @property
    def path(self) -> str:
        return system_path(self.prefixes)

    def toolchains(self, language: Language) -> Sequence[Toolchain]:
        return host_toolchains(language, self.prefixes)

    def fingerprint(self) -> str:
        programs = (*host_programs().programs.values(), *self.prefixes)
        return repr([(str(path), path.stat().st_mtime) for path in programs if path.exists()])

    def run(self, sandbox: Sandbox, command: Sequence[str | bytes], stdin: bytes) -> ProcessResult:
        theirs, ours = os.pipe()
        with (
            _waiting_for_all() as about,
            os.fdopen(theirs),
            os.fdopen(ours, "w"),
            stdin_file(stdin) as source,
        ):
            # bubblewrap's own environment can be read inside, at /proc/1/environ.
            process = subprocess.Popen(
                [
                    self.program,
                    *_options(sandbox, self.prefixes),
                    *("--info-fd", str(about)),
                    "--",
                    "bash",
                    "-c",
                    _END_WITH_BOT.format(theirs),
                    "bash",
                    *command,
                ],
                env={},
                cwd="/",
                stdin=sandbox.tunnel.stdin if sandbox.tunnel else source,
                stdout=sandbox.tunnel.stdout if sandbox.tunnel else subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                pass_fds=[theirs, about],
            )
            return supervise(
                process, sandbox.limits.command_seconds, sandbox.alive, partial(_exceeded_limit, sandbox)
            )

    def fix(self, cause: str) -> str:
        if "no git" in cause:
            return "Install it: apt-get install git"
        if "proxy" in cause:
            return "Put Python 3.8 or later on the bot's PATH, as python3."
        if "not tight" in cause:
            return "Install your distribution's own bubblewrap."
        if "Unknown option" in cause:
            return "Install bubblewrap 0.8 or later."
        if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
            return "Ubuntu's AppArmor forbids it user namespaces. Give bwrap the profile in docs/sandbox.md."
        return "It needs user namespaces, which a container or a sysctl may forbid. See docs/sandbox.md."


@contextmanager
def _waiting_for_all() -> Iterator[int]:
    """Provide a file in which bubblewrap names the sandbox's first process, and afterwards wait for that.

    bubblewrap ends with the command, while servers are still being killed. The first process ends last.
    """
    with tempfile.TemporaryFile() as file:
        try:
            yield file.fileno()
        finally:
            file.seek(0)
            with suppress(OSError, ValueError):
                status = Path(f"/proc/{json.load(file)['child-pid']}/status")
                deadline = time.monotonic() + ENDING_SECONDS
                while b"\nState:\tZ" not in status.read_bytes() and time.monotonic() < deadline:
                    time.sleep(0.001)


def _options(sandbox: Sandbox, prefixes: Sequence[Path]) -> Iterator[str]:
    yield from _ISOLATION.split()
    for place in ("/tmp", "/dev/shm"):
        yield from ("--size", str(sandbox.tmpfs_bytes), "--tmpfs", place)
    asked_for = [path for toolchain in sandbox.toolchains for path in toolchain.paths]
    shown = sandbox.mountable(
        (*_SYSTEM, *_toolchain_settings(), *prefixes, *host_programs().paths, *asked_for, *sandbox.host_paths)
    )
    for place, folder in sandbox.safely_writable(shown).items():
        yield from ("--bind", str(folder), place)
    for name in ETC_FILES:
        yield from ("--ro-bind", str(_ETC / name), f"/etc/{name}")
    for path in shown:
        if path in _SYSTEM and path.is_symlink() and path.is_dir():
            yield from ("--symlink", str(path.resolve()), str(path))
        else:
            yield from ("--ro-bind", str(path), str(path))
    for login in _logins((Path("/usr/share/maven"), *_toolchain_settings(), *prefixes)):
        blank = "settings.xml" if login.name == "settings.xml" else "empty"
        yield from ("--ro-bind", str(_ETC / blank), str(login))
    for name, program in host_programs().programs.items():
        yield from ("--symlink", str(program), f"/tools/{name}")
    for place, folder in sandbox.readable.items():
        yield from ("--ro-bind", str(folder), place)
    for name, value in sandbox.variables.items():
        yield from ("--setenv", name, value)
    yield from ("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", sandbox.start)


@cache
def _toolchain_settings() -> list[Path]:
    return [path for pattern in _TOOLCHAIN_SETTINGS for path in Path("/etc").glob(pattern)]


def _logins(folders: Sequence[Path]) -> Iterator[Path]:
    """Yield the files in these folders that may hold a login. A link reveals nothing by itself."""
    for folder, name in product(folders, _LOGINS):
        if (file := folder / name).is_file() and file.resolve() == folder.resolve() / name:
            yield file


def _exceeded_limit(sandbox: Sandbox, pid: int) -> str | None:
    """Return the limit that the command has passed, if any.

    Memory is measured, since an rlimit would count the terabytes that Node and Go merely reserve.
    """
    processes = process_tree(pid)
    if len(processes) > PROCESSES:
        return f"it started over {PROCESSES} processes"
    if uses_over(sandbox.limits.memory_mb * MB, processes):
        return f"it used over {sandbox.limits.memory_mb} MB of memory"
    sandbox.require_disk_space()
    return None
