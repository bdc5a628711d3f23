"""A worker as its operator sees it: over HTTP, and through its log."""

import json
import subprocess

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from bot import app
from tests.support.command import SCRIPT, environment

http = httpx2.Client(timeout=30, verify=False, limits=httpx2.Limits(max_keepalive_connections=0))


def running(settings, server, workspace, grace=0, **changes):
    changes |= {"slack_api_url": server.api_url, "slack_bot_token": SecretStr(workspace.bot_token)}
    return app.running(settings.model_copy(update=changes), grace=grace)


def health(address):
    answer = http.get(f"{address}/healthz")
    assert answer.json()["ok"] == (not answer.json()["troubles"])
    return answer.status_code, answer.json()["troubles"]


def troubles(address):
    return health(address)[1]


def figure(address, name, **labels):
    families = text_string_to_metric_families(http.get(f"{address}/metrics").text)
    samples = [one for family in families for one in family.samples if one.name == f"countersign_{name}"]
    assert samples, name
    return sum(one.value for one in samples if labels.items() <= one.labels.items())


class Worker:
    def __init__(self, folder, arguments, variables):
        folder.mkdir(exist_ok=True)
        self._log = folder / "log"
        with self._log.open("w") as log:
            self.running = subprocess.Popen(
                [SCRIPT, "serve", "--port=0", *arguments],
                cwd=folder,
                env=environment(folder, **variables),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def ready(self):
        announcement = self.running.stdout.readline()
        assert announcement, self.text
        self.address = announcement.split()[-1]
        return self

    @property
    def text(self):
        return self._log.read_text()

    def lines(self, **fields):
        lines = map(json.loads, self.text.split("\n")[:-1])
        return [line for line in lines if fields.items() <= line.items()]
