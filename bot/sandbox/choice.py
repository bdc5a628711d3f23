"""Picks the first sandbox that is installed, is allowed by countersign.toml, and passes its self-test."""

import sys
from pathlib import Path

from agents.base import Failure
from bot.sandbox.box import Backend
from bot.sandbox.bubblewrap import Bubblewrap
from bot.sandbox.canaries import examine
from bot.sandbox.container import Container
from bot.settings import Sandbox

_ORDER = ("bubblewrap", "podman", "docker")

_passed: set[Backend] = set()


def self_test(sandbox: Sandbox, home: Path) -> Backend:
    """Raises Failure, with the fix, unless it is safe to run a model's code here."""
    return _first(sandbox, home, afresh=True)


def chosen(sandbox: Sandbox, home: Path) -> Backend:
    """The same, but takes an earlier pass for granted. An image that was built anew has had none."""
    return _first(sandbox, home, afresh=False)


def _first(sandbox: Sandbox, home: Path, afresh: bool) -> Backend:
    faults = []
    for name in _ORDER if sandbox.backend == "auto" else (sandbox.backend,):
        backend = None
        try:
            if not (backend := _find(name, sandbox.image)):
                continue
            if afresh or backend not in _passed:
                examine(backend, home)
        except Failure as failure:
            _passed.difference_update([backend])
            faults.append(str(failure))
        else:
            _passed.add(backend)
            return backend
    if sandbox.backend == "auto" and faults and sys.platform == "linux" and not Bubblewrap.find():
        faults.append("Or use bubblewrap: apt-get install bubblewrap")
    raise Failure(f"The sandbox does not work. {' · '.join(faults)}" if faults else _absent(sandbox))


def _find(name: str, image: str) -> Backend | None:
    if name == "bubblewrap":
        return Bubblewrap.find() if sys.platform == "linux" else None
    return Container.find("podman" if name == "podman" else "docker", image)


def _absent(sandbox: Sandbox) -> str:
    if sandbox.backend in ("podman", "docker"):
        return f"The sandbox needs {sandbox.backend}, which is not on PATH. Install it, or change [sandbox]."
    if sys.platform == "linux":
        others = ", Podman or Docker" if sandbox.backend == "auto" else ""
        return f"The sandbox needs bubblewrap{others}. Run: apt-get install bubblewrap"
    if sandbox.backend == "bubblewrap":
        return "bubblewrap needs Linux. Take `backend` out of [sandbox], and install Podman or Docker."
    return "The sandbox needs Podman or Docker. Install one, and build its image as docs/sandbox.md says."
