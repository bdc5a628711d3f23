"""The bot as a process of its own, for tests that kill it."""

import subprocess
from pathlib import Path

from tests.support.command import environment


class Process:
    def __init__(self, slack, folder, claude):
        workspace, self.slack, self.folder, self.running = slack.workspace, slack, folder, None
        self.variables = {
            "SLACK_API_URL": slack.server.api_url,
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
        self.slack.wait(lambda: self.slack.workspace.connected, 60)

    def kill(self):
        if self.running:
            self.running.kill()
            self.running.wait()
            self.slack.wait(lambda: not self.slack.workspace.connected)
