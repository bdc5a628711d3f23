"""Plays GitHub's runner: the workflow's own steps, in bash with real git and gh, against our stand-in."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from tests.support.command import environment
from tests.support.standins.github import GIT_ENVIRONMENT
from tests.support.tools import need, pinned

FILE = Path(__file__).parents[3] / "examples" / "countersign-inbox.yml"
(JOB,) = yaml.safe_load(FILE.read_text("utf-8"))["jobs"].values()
INSTALL = "Install Countersign"


@dataclass(frozen=True)
class Push:
    before: str
    after: str


@dataclass(frozen=True)
class Outcome:
    failed: list[str]
    """The names of steps."""
    log: str


class ActionsRepository:
    """Has the private repository acme/app, which begins empty, and a clone of it."""

    def __init__(self, hub, folder, branch):
        self.hub, self.branch, self.clone, self._folder = hub, branch, folder / "clone", folder
        self.settings = {}
        """Secrets and variables, as the workflow names them."""
        self._runs = count()
        self._gh = pinned("gh")
        need("jq", "jq")
        for how in (["--bare", folder / "app.git"], [self.clone]):
            subprocess.run(["git", "init", "-q", "-b", branch, *how], env=GIT_ENVIRONMENT, check=True)
        self.repo = hub.add_repo("acme/app", folder / "app.git")

    def git(self, *arguments):
        subprocess.run(
            ["git", *arguments], cwd=self.clone, env=GIT_ENVIRONMENT, check=True, capture_output=True
        )

    def commit(self, files):
        """None deletes a file, and a path makes it a link."""
        for name, content in files.items():
            path = self.clone / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content)
        self.git("add", "--all")
        self.git("commit", "-m", "Change the inbox")

    def push(self, *commits):
        if before := self.repo.tip(self.branch):
            self.git("pull", self.repo.path, f"refs/heads/{self.branch}")
        for files in commits:
            self.commit(files)
        self.git("push", self.repo.path, f"HEAD:refs/heads/{self.branch}")
        return Push(before or "0" * 40, self.repo.tip(self.branch))

    def changed_by(self, pull):
        return self.repo.git("diff", "--name-status", f"{pull.head}^", pull.head).splitlines()

    def run(self, push, install=False, **variables):
        """Unless it is to install one, the runner is given this checkout's Countersign."""
        home = self._folder / f"run-{next(self._runs)}"
        for part in ("workspace", "temp", "bin"):
            (home / part).mkdir(parents=True)
        (home / "bin" / "gh").symlink_to(self._gh)
        if not install:
            (home / "temp" / "countersign").symlink_to(sys.prefix)
        known = {"github.token": self.hub.token, "github.event.before": push.before, **self.settings}
        inherited = environment(home, **self._machine(home, push), **JOB["env"], **variables)
        tip, failed, log = self.repo.tip(self.branch), [], ""
        for step in JOB["steps"]:
            if (failed and step.get("if") != "${{ !cancelled() }}") or (
                step["name"] == INSTALL and not install
            ):
                continue
            own = {name: _value(expression, known) for name, expression in step["env"].items()}
            # gh takes any host but GitHub's own for an Enterprise Server.
            own["GH_ENTERPRISE_TOKEN"] = own.get("GH_TOKEN", "")
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=home / "workspace",
                env=inherited | own,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=600,
            )
            log += done.stdout.decode(errors="replace")
            failed += [step["name"]] * (done.returncode != 0)
        assert self.repo.tip(self.branch) == tip, "the default branch moved"
        assert self.hub.token not in log
        return Outcome(failed, log)

    def _machine(self, home, push):
        return {
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GH_HOST": self.hub.url.removeprefix("http://"),
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
            "GITHUB_API_URL": self.hub.url,
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_REPOSITORY": self.repo.name,
            "GITHUB_REF": f"refs/heads/{self.branch}",
            "GITHUB_SHA": push.after,
            "RUNNER_TEMP": str(home / "temp"),
        }


def _value(expression, known):
    names = re.fullmatch(r"\$\{\{ (.+) \}\}", expression)[1].split(" || ")
    return next(filter(None, map(known.get, names)), "")
