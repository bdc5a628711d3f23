"""Runs a repository's or a model's command line, a few at a time."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agents.base import Alive, Failure, require_alive
from agents.interfaces.repository import CommandResult
from bot.sandbox.base import Sandbox
from bot.sandbox.process import POLL_SECONDS

KEPT = 200_000
KEPT_UNCUT = 16_000_000
LONGEST_LINE = 100_000

_SLOTS = threading.BoundedSemaphore(max(2, (os.cpu_count() or 1) // 2))


@contextmanager
def slot(alive: Alive) -> Iterator[None]:
    while not _SLOTS.acquire(timeout=POLL_SECONDS):
        require_alive(alive)
    try:
        yield
    finally:
        _SLOTS.release()


def run(sandbox: Sandbox, line: str, first: str = "") -> CommandResult:
    """Run a command line, after a script of ours if one is given."""
    script = line.encode(errors="replace")
    if b"\0" in script or len(script) > LONGEST_LINE:
        return CommandResult(2, f"A command must be under {LONGEST_LINE} bytes, with no NUL character.")
    result = sandbox.run(f'{first}\nbash -c "$1" 2>&1', script)
    # The command's two streams are one, so the other is bubblewrap's. Its trouble is no verdict on a test.
    if result.code and result.err.startswith(b"bwrap:") and not result.out:
        raise Failure(f"The sandbox could not start: {result.cause}")
    out = result.out
    uncut = out.decode(errors="replace") if KEPT < len(out) <= KEPT_UNCUT else None
    if len(out) > KEPT:
        out = b"%b\n[%d bytes left out]\n%b" % (out[: KEPT // 2], len(out) - KEPT, out[-KEPT // 2 :])
    return CommandResult(result.code, out.decode(errors="replace"), result.stopped, uncut)
