"""System tools that some tests need."""

import os
import shutil

import pytest


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(program, package):
    return shutil.which(program) or missing(f"{program} on PATH: apt-get install {package}")
