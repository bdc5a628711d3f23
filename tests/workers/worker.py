"""`countersign serve` as on a machine of its own."""

import subprocess
from contextlib import contextmanager

from tests.support.command import SCRIPT, environment
from tests.support.slack.process import Process


class Worker:
    def __init__(self, slack, folder, claude):
        folder.mkdir()
        self.folder, self.home = folder, folder / "home"
        self.key = f"sk-ant-{folder.name.replace(' ', '-')}"
        """By which the model's stand-in tells the workers apart."""
        self.variables = Process(slack, folder, claude).variables | {"ANTHROPIC_API_KEY": self.key}

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @contextmanager
    def serving(self, toml, **variables):
        (self.folder / "countersign.toml").write_text(toml)
        env = environment(self.folder, **self.variables | variables)
        with (
            (self.folder / "log").open("w") as log,
            subprocess.Popen([SCRIPT, "serve"], cwd=self.folder, env=env, stderr=log) as self.process,
        ):
            try:
                yield self
            finally:
                self.process.kill()
                print(self.folder.name, self.log)
