"""Chooses the first backend that is installed, is allowed by countersign.toml, and isolates properly."""

import sys
from pathlib import Path

from agents.base import Failure
from bot.sandbox.base import Backend
from bot.sandbox.bubblewrap import Bubblewrap
from bot.sandbox.container import Container
from bot.sandbox.isolation_check import check_isolation
from bot.settings import SandboxConfig

_ORDER = ("bubblewrap", "podman", "docker")

_passed: set[Backend] = set()


def self_test(config: SandboxConfig, home: Path) -> Backend:
    """Return a backend that has just passed the isolation check, or raise Failure with the fix."""
    return _first(config, home, afresh=True)


def choose_backend(config: SandboxConfig, home: Path) -> Backend:
    """Return a backend as `self_test` does, but trust an earlier pass. A rebuilt image has had none."""
    return _first(config, home, afresh=False)


def _first(config: SandboxConfig, home: Path, afresh: bool) -> Backend:
    faults = []
    for name in _ORDER if config.backend == "auto" else (config.backend,):
        backend = None
        try:
            if not (backend := _find(name, config, home)):
                continue
            if afresh or backend not in _passed:
                check_isolation(backend, home)
        except Failure as failure:
            _passed.difference_update([backend])
            faults.append(str(failure))
        else:
            _passed.add(backend)
            return backend
    if config.backend == "auto" and faults and sys.platform == "linux" and not Bubblewrap.find():
        faults.append("Or use bubblewrap: apt-get install bubblewrap")
    raise Failure(f"The sandbox does not work. {' · '.join(faults)}" if faults else _absent(config))


def _find(name: str, config: SandboxConfig, home: Path) -> Backend | None:
    if name == "bubblewrap":
        return Bubblewrap.find(config.toolchains) if sys.platform == "linux" else None
    return Container.find("podman" if name == "podman" else "docker", config.image, home, config.toolchains)


def _absent(config: SandboxConfig) -> str:
    if config.backend in ("podman", "docker"):
        return f"The sandbox needs {config.backend}, which is not on PATH. Install it, or change [sandbox]."
    if sys.platform == "linux":
        others = ", Podman or Docker" if config.backend == "auto" else ""
        return f"The sandbox needs bubblewrap{others}. Run: apt-get install bubblewrap"
    if config.backend == "bubblewrap":
        return "bubblewrap needs Linux. Take `backend` out of [sandbox], and install Podman or Docker."
    return "The sandbox needs Podman or Docker. Install one, and build its image as docs/sandbox.md says."
