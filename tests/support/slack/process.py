"""The bot as a process of its own, for tests that kill it."""

import subprocess
from pathlib import Path

from tests.support.command import environment


class Process:
    def __init__(self, office, folder, claude):
        workspace, self.office, self.folder, self.running = office.workspace, office, folder, None
        self.variables = {
            "SLACK_API_URL": office.server.api_url,
            "SLACK_BOT_TOKEN": workspace.bot_token,
            "SLACK_APP_TOKEN": workspace.app_token,
            "SLACK_UPDATES_PER_MINUTE": "10000",
            "SLACK_CLIENT_ID": "not.used",
            "SLACK_CLIENT_SECRET": "not-used",
            "ANTHROPIC_BASE_URL": claude.url,
            "PYTHONPATH": str(Path(__file__).parents[3]),
        }

    def restart(self, *command):
        self.kill()
        self.command = command or self.command
        self.running = subprocess.Popen(
            self.command, cwd=self.folder, env=environment(self.folder, **self.variables)
        )
        self.office.wait(lambda: self.office.workspace.connected, 60)

    def kill(self):
        if self.running:
            self.running.kill()
            self.running.wait()
            self.office.wait(lambda: not self.office.workspace.connected)
