"""Supervises a child process: collects its output, and kills it and its descendants at a limit."""

import os
import re
import selectors
import signal
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import IO

from agents.base import Alive, Stopped, require_alive

POLL_SECONDS = 0.2
MB = 2**20
OUTPUT_MB = 64


@dataclass(frozen=True)
class ProcessResult:
    code: int
    out: bytes
    err: bytes
    stopped: str | None

    @property
    def cause(self) -> str:
        return self.stopped or " ".join(self.err.decode(errors="replace").split())[-600:]


@contextmanager
def stdin_file(data: bytes) -> Iterator[IO[bytes]]:
    """Provide standard input as a file, since a pipe would block on a process that does not read."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file


def supervise(
    process: Popen[bytes],
    seconds: float,
    alive: Alive,
    exceeded: Callable[[int], str | None] = lambda pid: None,
    stop: Callable[[Popen[bytes]], None] = lambda process: None,
) -> ProcessResult:
    """Wait for a process that leads its own session, and return its result.

    `exceeded` may give a further reason to stop it, and `stop` ends whatever killing it would not.
    """
    out, err, stopped = bytearray(), bytearray(), None
    started = looked = time.monotonic()
    with process, selectors.DefaultSelector() as pipes:
        for stream, kept in ((process.stdout, out), (process.stderr, err)):
            if stream:
                pipes.register(stream, selectors.EVENT_READ, kept)
        try:
            while not stopped and (pipes.get_map() or process.poll() is None):
                for pipe, _ in pipes.select(POLL_SECONDS / 2 if pipes.get_map() else 0.001):
                    if chunk := os.read(pipe.fd, MB):
                        pipe.data.extend(chunk)
                    else:
                        pipes.unregister(pipe.fd)
                if len(out) + len(err) > OUTPUT_MB * MB:
                    stopped = f"it printed over {OUTPUT_MB} MB"
                elif (now := time.monotonic()) - looked >= POLL_SECONDS:
                    looked = now
                    require_alive(alive)
                    late = now - started > seconds
                    stopped = f"it ran for over {seconds:g} s" if late else exceeded(process.pid)
        finally:
            if process.returncode is None:
                stop(process)
            if process.returncode is None:
                _kill(process.pid)
    if process.returncode == -signal.SIGTERM and not stopped:
        # A supervisor may signal every process of the service, which is no verdict on the command.
        raise Stopped("It was stopped from outside.")
    return ProcessResult(
        128 + signal.SIGKILL if stopped else process.returncode, bytes(out), bytes(err), stopped
    )


def process_tree(pid: int) -> dict[int, int]:
    """Return a process and its descendants, each with its resident bytes.

    Without Linux's /proc, only the process itself is known.
    """
    children, resident = defaultdict(list), {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            resident[int(folder.name)] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
            children[int(fields[1])].append(int(folder.name))
    members = [pid]
    for member in members:
        members += children.pop(member, [])
    return {member: resident.get(member, 0) for member in members}


def uses_over(limit: int, resident: dict[int, int]) -> bool:
    """Return whether the processes of a `process_tree` use more bytes than this, counting a shared page once.

    Finding what is shared is slow, so it is left until their resident bytes pass the limit.
    """
    return sum(resident.values()) > limit and sum(map(_share, resident, resident.values())) > limit


def _share(pid: int, resident: int) -> int:
    """Return a process's share of its resident bytes, or all of them if it does not let that be read."""
    with suppress(OSError):
        if found := re.search(r"(?m)^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text()):
            return int(found[1]) * 1024
    return resident


def _kill(pid: int) -> None:
    for member in [*process_tree(pid), -pid]:
        # macOS refuses a signal to a group that has only zombies left.
        with suppress(ProcessLookupError, PermissionError):
            os.kill(member, signal.SIGKILL)
