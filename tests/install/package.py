"""What the package should hold, going by git."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("agents", "bot", "migrations", "prompts")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def tracked(*paths):
    listed = subprocess.check_output(["git", "ls-files", "-z", *paths], cwd=ROOT, text=True)
    return {name for name in listed.split("\0") if (ROOT / name).is_file()}


def build(target, source, out):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", out]
    subprocess.run(command, cwd=source, check=True)
    (built,) = out.iterdir()
    return built
