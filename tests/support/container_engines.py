"""A real container engine for the `long` tests, and a fake one for the others."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

from agents.base import Failure
from bot.sandbox.container import Container
from bot.settings import SandboxConfig

REAL = SandboxConfig(
    backend=os.environ.get("SANDBOX_ENGINE", "podman"),
    image=os.environ.get("SANDBOX_IMAGE", SandboxConfig().image),
)


@cache
def _reason_to_skip():
    try:
        return None if Container.find(REAL.backend, REAL.image, Path()) else f"needs {REAL.backend} on PATH"
    except Failure as failure:
        return str(failure)


def real_engine(monkeypatch):
    if reason := _reason_to_skip():
        pytest.skip(f"{reason} (see docs/sandbox.md)")
    # So that the engine still finds its images in a test that moves the home folder.
    folders = {
        "podman": {"XDG_DATA_HOME": ".local/share", "XDG_CONFIG_HOME": ".config"},
        "docker": {"DOCKER_CONFIG": ".docker"},
    }
    for name, usual in folders[REAL.backend].items():
        monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / usual)))
    return REAL


# Unless told otherwise, it answers the self-test as a tight container would.
_FAKE_ENGINE = """#!/bin/bash
PATH=/usr/bin:/bin
cd "$0.d"
printf '%s\\0' "$@" >"$1.arguments"
env >"$1.environment"
echo "$1" >>calls
case $1 in
    info | image) cat "$1.json" ;;
    run) . ./run.sh ;;
    rm) test -e pid && kill "$(<pid)" ;;
esac
"""
STARTS = "echo 'countersign: started' >&2\n"
_ISOLATED = """
for option; do
    [[ $option == *'answer $status'* ]] && printf 'answer %s\\n' 200 403 >&2
    [[ $option =~ source=(.*)'","target=/bench"'$ ]] &&
        printf 'from a file, %s' "$(cat)" >"${BASH_REMATCH[1]}/echo"
done
true
"""


class FakeEngine:
    def __init__(self, folder, name):
        self.folder = folder / f"{name}.d"
        self.folder.mkdir(parents=True)
        (folder / name).write_text(_FAKE_ENGINE)
        (folder / name).chmod(0o755)
        self.answers(info={"host": {}} if name == "podman" else {}, image=[{"Id": "sha256:1"}])
        self.runs(STARTS + _ISOLATED)

    def answers(self, **answers):
        """None is a refusal."""
        for question, answer in answers.items():
            (file := self.folder / f"{question}.json").write_text(json.dumps(answer))
            if answer is None:
                file.unlink()

    def runs(self, script):
        (self.folder / "run.sh").write_text(script)

    def arguments(self, verb):
        return (self.folder / f"{verb}.arguments").read_text().split("\0")[:-1]

    @property
    def calls(self):
        return (self.folder / "calls").read_text().split() if (self.folder / "calls").exists() else []
