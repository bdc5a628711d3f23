"""System tools that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

INSTALLED = Path(__file__).parents[2] / ".tools" / "conda" / "bin"


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(program, package):
    return shutil.which(program) or missing(f"{program} on PATH: apt-get install {package}")


def pinned(program):
    """Return a program that .ci/install-tools installed. On PATH, its Node would hide the system's."""
    return shutil.which(program, path=INSTALLED) or missing(f"{program}: run .ci/install-tools")


def stand_in(service):
    """Return the address of a third party's stand-in for Slack, GitHub or Jira."""
    address = os.environ.get(f"STAND_IN_{service.upper()}")
    return address or missing(f"the third-party {service} stand-in: run make test-all")
