"""The backend for hosts without bubblewrap: a Podman or Docker container for each command."""

import math
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, Self

from agents.base import Failure
from bot.sandbox.base import ETC_FILES, Sandbox, system_path
from bot.sandbox.container_engine import ContainerEngine, ContainerReaper
from bot.sandbox.folders import scratch
from bot.sandbox.process import ProcessResult, stdin_file, supervise
from bot.sandbox.toolchains import Language, Toolchain, described, search_script
from bot.settings import Limits

TASKS = 2048
"""The limit on processes and threads, which the kernel counts alike."""
FALLBACK_USER = 65532
"""The user and group inside when the bot is root."""
GRACE_SECONDS = 30

_ISOLATION = """--rm --pull=never --cap-drop=ALL --security-opt=no-new-privileges --read-only --ipc=private
    --network=none --hostname=bench --log-driver=none --no-healthcheck --stop-timeout=0
    --entrypoint=/usr/bin/env"""
# Podman would add writable folders and the host's proxies, and take Ctrl-P Ctrl-Q in a patch for itself.
_PODMAN = "--read-only-tmpfs=false --http-proxy=false --detach-keys= --pid=private --systemd=false"
_STARTED = b"countersign: started\n"
_NO_MEMORY = b"countersign: memory\n"
_NO_TASKS = b"countersign: tasks\n"
# Process 1. It reaps orphans, takes no signal from inside, and ends all the others by ending. Its own
# time limit is for when the reaper is killed along with the bot. It forks nothing after the command.
_INIT = f"""
reached() {{
    while read -r name count; do [[ $name == "$1" && $count != 0 ]] && return; done </sys/fs/cgroup/"$2"
    false
}} 2>/dev/null
printf '{_STARTED.decode()}' >&2
timeout --signal=KILL "$0" env -i "$@"
code=$?
{{ reached oom_kill memory.events || reached oom_kill memory/memory.oom_control; }} &&
    printf '{_NO_MEMORY.decode()}' >&2
{{ reached max pids.events || reached max pids/pids.events; }} && printf '{_NO_TASKS.decode()}' >&2
exit $code
"""
# An engine that can't set a limit only warns. "No limit" is `max`, or a number of 19 digits.
_PROBE = """
limited() { (cd /sys/fs/cgroup && cat "$@") | grep -Eqx '[0-9]{1,15}'; }
limited memory.max memory/memory.limit_in_bytes || echo "memory has no limit"
limited pids.max pids/pids.max || echo "processes have no limit"
"""


@dataclass(frozen=True)
class Container:
    engine: ContainerEngine
    image: str
    image_id: str
    """The image is run by its id, so that a rebuild never changes it halfway through a checkout."""
    path: str
    rootless_podman: bool
    home: Path
    prefixes: tuple[Path, ...]
    """The toolchains that `[sandbox]` names, which are folders of the image."""
    probe = _PROBE

    @classmethod
    def find(
        cls, name: Literal["podman", "docker"], image: str, home: Path, prefixes: tuple[Path, ...] = ()
    ) -> Self | None:
        """Return the backend, or None if the engine is not installed. No image is ever pulled."""
        if not (program := shutil.which(name)):
            return None
        engine = ContainerEngine(name, program)
        try:
            about = engine.ask("info", "--format", "{{json .}}")
        except Failure as failure:
            start = "run `podman machine start`" if name == "podman" else "open Docker Desktop"
            raise Failure(f"{name} does not answer ({failure}). Start it: on a Mac, {start}.") from None
        # Docker's client may succeed with no engine, and Podman is often installed under Docker's name.
        if errors := about.get("ServerErrors"):
            raise Failure(f"{name} does not answer ({errors[0]}). Start it: on a Mac, open Docker Desktop.")
        if "host" in about:
            engine = replace(engine, name="podman")
        try:
            found = engine.ask("image", "inspect", image)[0]
        except Failure:
            raise Failure(
                f"{name} has no image {image}, and the bot never pulls one. "
                f"Build it: {name} build -t {image} -f deploy/sandbox.Dockerfile deploy"
            ) from None
        config = found.get("Config") or {}
        if config.get("Volumes"):
            raise Failure(f"The image {image} has a VOLUME, which would be writable. Build it without.")
        paths = [line.removeprefix("PATH=") for line in config.get("Env") or () if line.startswith("PATH=")]
        rootless = bool(about.get("host", {}).get("security", {}).get("rootless"))
        return cls(engine, image, found["Id"], system_path(prefixes, *paths), rootless, home, prefixes)

    def __str__(self) -> str:
        return f"{self.engine.name} with the image {self.image}"

    def toolchains(self, language: Language) -> Sequence[Toolchain]:
        return _toolchains(self, language)

    def fingerprint(self) -> str:
        return f"{self.engine.name} {self.image_id} {self.path}"

    def run(self, sandbox: Sandbox, command: Sequence[str | bytes], stdin: bytes) -> ProcessResult:
        for folder in sandbox.writable.values():
            _give_to_fallback_user(folder)
        with scratch(sandbox.home / "benches") as etc:
            _write_etc(etc)
            name = f"countersign-{etc.name}"
            interactive = ["--interactive"] if stdin or sandbox.tunnel else []
            options = [f"--name={name}", *interactive, *self._options(sandbox, etc)]
            line = [
                self.engine.program,
                "run",
                *options,
                self.image_id,
                *self._init_arguments(sandbox),
                *command,
            ]
            result = self._run_client(name, line, sandbox, stdin, etc)
        return self._interpret(result, sandbox)

    def fix(self, cause: str) -> str:
        if "no git" in cause or "/usr/bin/env" in cause or "proxy" in cause:
            return "The image needs git, bash, python3 and GNU's coreutils. See deploy/sandbox.Dockerfile."
        if "no limit" in cause:
            return "Give the engine cgroups v2, with memory and pids delegated. See docs/sandbox.md."
        if "not tight" in cause:
            return "Take what loosens it out of the engine's own configuration."
        return "Run the bot as an ordinary user, and share the data folder with it. See docs/sandbox.md."

    def _run_client(
        self, name: str, line: Sequence[str | bytes], sandbox: Sandbox, stdin: bytes, folder: Path
    ) -> ProcessResult:
        """Run the engine's client in `folder`, where Podman leaves a file named `oom` if memory runs out."""
        with closing(ContainerReaper(self.engine, name)) as reaper, stdin_file(stdin) as source:
            try:
                client = subprocess.Popen(
                    line,
                    cwd=folder,
                    env=self.engine.environment,
                    stdin=sandbox.tunnel.stdin if sandbox.tunnel else source,
                    stdout=sandbox.tunnel.stdout if sandbox.tunnel else subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
            except OSError as error:
                reaper.cancel()
                raise Failure(f"The sandbox could not start: {error}") from None
            reaper.follow(client.pid)
            seconds = sandbox.limits.command_seconds
            result = supervise(
                client, seconds, sandbox.alive, lambda _: sandbox.require_disk_space(), reaper.stop
            )
            # Any other code may be that of a client which failed and left its container.
            if 0 <= result.code < 125:
                reaper.cancel()
        return result

    def _options(self, sandbox: Sandbox, etc: Path) -> Iterator[str]:
        yield from _ISOLATION.split()
        if self.engine.name == "podman":
            yield from _PODMAN.split()
        if self.rootless_podman:
            yield "--userns=keep-id"
        # SELinux would refuse every mount, unless the host's own files were labelled anew.
        yield "--security-opt=label=disable"
        yield "--user={}:{}".format(*_user())
        yield from (f"--{limit}={sandbox.limits.memory_mb}m" for limit in ("memory", "memory-swap"))
        yield from (
            f"--pids-limit={TASKS}",
            f"--shm-size={sandbox.tmpfs_bytes}",
            f"--workdir={sandbox.start}",
        )
        shown = sandbox.mountable(sandbox.host_paths)
        writable = sandbox.safely_writable(shown)
        if "/tmp" not in writable:
            yield f"--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777,size={sandbox.tmpfs_bytes}"
        yield from (_mount(folder, place) for place, folder in writable.items())
        readable = {f"/etc/{name}": etc / name for name in ETC_FILES} | {str(path): path for path in shown}
        yield from (
            _mount(path, place, "readonly") for place, path in {**readable, **sandbox.readable}.items()
        )

    def _init_arguments(self, sandbox: Sandbox) -> list[str]:
        """Return the entry point's arguments, which drop the variables of the image and the engine."""
        seconds = math.ceil(min(sandbox.limits.command_seconds + GRACE_SECONDS, 2**31))
        return ["-i", "bash", "--norc", "-c", _INIT, str(seconds), *map("=".join, sandbox.variables.items())]

    def _interpret(self, result: ProcessResult, sandbox: Sandbox) -> ProcessResult:
        _, started, err = result.err.partition(_STARTED)
        if result.stopped:
            return replace(result, err=err)
        if not started:
            raise Failure(f"The sandbox could not start: {result.cause}")
        reasons = {
            _NO_MEMORY: f"it used over {sandbox.limits.memory_mb} MB of memory",
            _NO_TASKS: f"it started over {TASKS} processes and threads",
        }
        stopped = next((reason for mark, reason in reasons.items() if mark in err), None)
        return ProcessResult(128 + signal.SIGKILL if stopped else result.code, result.out, err, stopped)


@cache
def _toolchains(container: Container, language: Language) -> list[Toolchain]:
    sandbox = Sandbox(container, container.home, Limits(command_seconds=60), lambda: True)
    found = sandbox.run(search_script(language), *map(str, container.prefixes))
    if found.stopped:
        raise Failure(f"The sandbox could not list the image's toolchains: {found.cause}")
    return described(language, found.out.decode(errors="replace"))


def _mount(source: Path, place: str, *flags: str) -> str:
    """Return a --mount option, quoted as the row of CSV that both engines read it as."""
    fields = ("type=bind", f"source={source.resolve()}", f"target={place}", *flags)
    return "--mount=" + ",".join('"{}"'.format(field.replace('"', '""')) for field in fields)


def _user() -> tuple[int, int]:
    """Return the user and group inside: the bot's own, so that files can be shared, but never root."""
    return (os.getuid(), os.getgid()) if os.getuid() else (FALLBACK_USER, FALLBACK_USER)


def _give_to_fallback_user(folder: Path) -> None:
    """Change the owner of a folder that root made. This happens once, before untrusted code writes there."""
    if os.getuid() == 0 and folder.stat().st_uid == 0:
        for path in (*folder.rglob("*"), folder):
            if path.lstat().st_uid == 0:
                os.lchown(path, *_user())


def _write_etc(folder: Path) -> None:
    """Write the same /etc files as bubblewrap has, with this user's numbers."""
    user, group = _user()
    for source in (Path(__file__).with_name("etc") / name for name in ETC_FILES):
        text = source.read_text().replace(":1000:1000:", f":{user}:{group}:")
        (folder / source.name).write_text(text.replace(":1000:\n", f":{group}:\n"))
