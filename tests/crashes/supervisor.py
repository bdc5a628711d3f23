"""Keeps some workers running, as systemd would, and kills them on request."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.command import environment

PAUSE_AFTER_FAILING = 1


@dataclass
class Worker:
    home: Path
    pid: int | None = None
    killed: bool = False
    log: Path | None = None
    due: float = 0

    @property
    def alive(self):
        return bool(self.pid) and not self.killed

    @property
    def listening(self):
        return self.alive and self.log.exists() and b"is listening" in self.log.read_bytes()


class Supervisor:
    def __init__(self, folder, launcher, size):
        self.workers = [Worker(folder / f"home{n}") for n in range(size)]
        self.starts = self.kills = 0
        self.exits = Counter()
        """The statuses of workers that ended without being killed."""
        self._logs, self._launcher, self._lock = folder / "logs", launcher, threading.Lock()
        self._logs.mkdir()

    def kill(self, worker):
        """False if it is not running."""
        with self._lock:
            if not worker.alive:
                return False
            os.kill(worker.pid, signal.SIGKILL)
            worker.killed, self.kills = True, self.kills + 1
            return True

    def restart_ended(self):
        with self._lock:
            for worker in self.workers:
                if worker.pid and (status := self._ask("status", worker.pid)) is not None:
                    if not worker.killed:
                        self.exits[status] += 1
                        worker.due = time.monotonic() + PAUSE_AFTER_FAILING
                    worker.pid = None
                if not worker.pid and time.monotonic() >= worker.due:
                    self.starts += 1
                    worker.log, worker.killed = self._logs / f"{self.starts:04}.log", False
                    worker.pid = self._ask("start", str(worker.home), str(worker.log))

    def _ask(self, *request):
        print(json.dumps(request), file=self._launcher.stdin, flush=True)
        return json.loads(self._launcher.stdout.readline())


@contextmanager
def supervised(folder, variables, size, ledger_wait):
    """The folder has countersign.toml, and gets each worker's data folder and each start's log."""
    with subprocess.Popen(
        [sys.executable, "-m", "tests.crashes.launcher", str(ledger_wait)],
        cwd=folder,
        env=environment(folder, PYTHONPATH=str(Path(__file__).parents[2]), **variables),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as launcher:
        supervisor, over = Supervisor(folder, launcher, size), threading.Event()

        def watch():
            while not over.wait(0.05):
                supervisor.restart_ended()

        supervisor.restart_ended()
        thread = threading.Thread(target=watch, name="supervisor")
        thread.start()
        try:
            yield supervisor
        finally:
            over.set()
            thread.join()
