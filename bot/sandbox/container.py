"""The sandbox where bubblewrap is not to be had: a container for each command, with an image's programs."""

import math
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from agents.base import Failure
from bot.sandbox.box import Box
from bot.sandbox.container_engine import Engine, Undertaker
from bot.sandbox.folders import scratch
from bot.sandbox.watch import Ended, fed, watch

TASKS = 2048
"""Processes and threads, which the kernel counts alike."""
STAND_IN = 65532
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
# time limit is for when the undertaker is killed along with the bot. It forks nothing after the command.
_FIRST = f"""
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
    engine: Engine
    image: str
    image_id: str
    """What is run, so that a bench never changes its image halfway."""
    path: str
    """The image's own PATH."""
    rootless_podman: bool
    probe = _PROBE

    @classmethod
    def find(cls, name: Literal["podman", "docker"], image: str) -> Self | None:
        """None if the engine is not installed. It never pulls."""
        if not (program := shutil.which(name)):
            return None
        engine = Engine(name, program)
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
        return cls(engine, image, found["Id"], ":".join(paths), rootless)

    def __str__(self) -> str:
        return f"{self.engine.name} with the image {self.image}"

    def toolchains(self) -> str:
        return f"{self.engine.name} {self.image_id}"

    def run(self, box: Box, command: Sequence[str | bytes], stdin: bytes) -> Ended:
        for folder in box.writable.values():
            _hand_over(folder)
        with scratch(box.home / "benches") as etc:
            _write_etc(etc)
            name = f"countersign-{etc.name}"
            interactive = ["--interactive"] if stdin or box.relay else []
            options = [f"--name={name}", *interactive, *self._options(box, etc)]
            line = [self.engine.program, "run", *options, self.image_id, *self._first(box), *command]
            ended = self._see_through(name, line, box, stdin, etc)
        return self._verdict(ended, box)

    def fix(self, cause: str) -> str:
        if "no git" in cause or "/usr/bin/env" in cause or "proxy" in cause:
            return "The image needs git, bash, python3 and GNU's coreutils. See deploy/sandbox.Dockerfile."
        if "no limit" in cause:
            return "Give the engine cgroups v2, with memory and pids delegated. See docs/sandbox.md."
        if "not tight" in cause:
            return "Take what loosens it out of the engine's own configuration."
        return "Run the bot as an ordinary user, and share the data folder with it. See docs/sandbox.md."

    def _see_through(
        self, name: str, line: Sequence[str | bytes], box: Box, stdin: bytes, folder: Path
    ) -> Ended:
        """The client runs in `folder`, where Podman leaves a file named `oom` if memory runs out."""
        with closing(Undertaker(self.engine, name)) as undertaker, fed(stdin) as source:
            try:
                client = subprocess.Popen(
                    line,
                    cwd=folder,
                    env=self.engine.environment,
                    stdin=box.relay.stdin if box.relay else source,
                    stdout=box.relay.stdout if box.relay else subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
            except OSError as error:
                undertaker.spare()
                raise Failure(f"The sandbox could not start: {error}") from None
            undertaker.follow(client.pid)
            seconds = box.limits.command_seconds
            ended = watch(client, seconds, box.alive, lambda _: box.crowding(), undertaker.stop)
            # Any other code may be that of a client which failed and left its container.
            if 0 <= ended.code < 125:
                undertaker.spare()
        return ended

    def _options(self, box: Box, etc: Path) -> Iterator[str]:
        yield from _ISOLATION.split()
        if self.engine.name == "podman":
            yield from _PODMAN.split()
        if self.rootless_podman:
            yield "--userns=keep-id"
        # SELinux would refuse every mount, unless the host's own files were labelled anew.
        yield "--security-opt=label=disable"
        yield "--user={}:{}".format(*_user())
        yield from (f"--{limit}={box.limits.memory_mb}m" for limit in ("memory", "memory-swap"))
        yield from (f"--pids-limit={TASKS}", f"--shm-size={box.tmpfs_bytes}", f"--workdir={box.start}")
        shown = box.showable(box.borrowed)
        writable = box.writable_beside(shown)
        if "/tmp" not in writable:
            yield f"--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777,size={box.tmpfs_bytes}"
        yield from (_mount(folder, place) for place, folder in writable.items())
        names = ("passwd", "group", "hosts")
        readable = {f"/etc/{name}": etc / name for name in names} | {str(path): path for path in shown}
        yield from (_mount(path, place, "readonly") for place, path in {**readable, **box.readable}.items())

    def _first(self, box: Box) -> list[str]:
        """The arguments of the entry point, which drops the variables of the image and the engine."""
        variables = box.variables
        variables["PATH"] = ":".join(filter(None, (variables["PATH"], self.path)))
        seconds = math.ceil(min(box.limits.command_seconds + GRACE_SECONDS, 2**31))
        return ["-i", "bash", "--norc", "-c", _FIRST, str(seconds), *map("=".join, variables.items())]

    def _verdict(self, ended: Ended, box: Box) -> Ended:
        _, started, err = ended.err.partition(_STARTED)
        if ended.stopped:
            return replace(ended, err=err)
        if not started:
            raise Failure(f"The sandbox could not start: {ended.cause}")
        reasons = {
            _NO_MEMORY: f"it used over {box.limits.memory_mb} MB of memory",
            _NO_TASKS: f"it started over {TASKS} processes and threads",
        }
        stopped = next((reason for mark, reason in reasons.items() if mark in err), None)
        return Ended(128 + signal.SIGKILL if stopped else ended.code, ended.out, err, stopped)


def _mount(source: Path, place: str, *flags: str) -> str:
    """Both engines read it as a row of CSV."""
    fields = ("type=bind", f"source={source.resolve()}", f"target={place}", *flags)
    return "--mount=" + ",".join('"{}"'.format(field.replace('"', '""')) for field in fields)


def _user() -> tuple[int, int]:
    """The bot's own, so that each can change what the other wrote, but never root."""
    return (os.getuid(), os.getgid()) if os.getuid() else (STAND_IN, STAND_IN)


def _hand_over(folder: Path) -> None:
    """Only once, and so before any untrusted code has written there."""
    if os.getuid() == 0 and folder.stat().st_uid == 0:
        for path in (*folder.rglob("*"), folder):
            os.lchown(path, *_user())


def _write_etc(folder: Path) -> None:
    """bubblewrap's files, with this user's numbers."""
    user, group = _user()
    for source in Path(__file__).with_name("etc").iterdir():
        text = source.read_text().replace(":1000:1000:", f":{user}:{group}:")
        (folder / source.name).write_text(text.replace(":1000:\n", f":{group}:\n"))
