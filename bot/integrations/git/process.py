"""Runs git without the host's configuration, hooks, prompts or secrets."""

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agents.base import Alive, Failure, Unavailable, require_alive
from bot.guards import require_ledger_write
from bot.integrations.http import is_passing
from bot.sandbox.indexes import PROXIES
from bot.sandbox.process import ProcessResult, stdin_file, supervise

SECONDS = 600

_INHERITED = ("PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", *PROXIES)
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "file:http:https",
}
_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    # No ref points to the commits that are built here, so a collection would take them.
    "gc.auto": "0",
    "maintenance.auto": "false",
    # A pack arrives whole or not at all, so a commit that is present has all of its files.
    "fetch.unpackLimit": "1",
    "merge.conflictStyle": "diff3",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}
_STATUS = re.compile(rb"(?:returned error:|RPC failed; HTTP) (\d{3})")
# How git reports any failure of curl, a transfer that broke off, and a fault of GitHub's during a push.
_TRANSPORT = re.compile(
    rb"unable to access 'http|RPC failed|early EOF|unexpected disconnect|expected flush after"
    rb"|\[remote (?:failure|rejected)\].*\((?:Internal Server Error|remote failed to report status)\)"
)


def failure(what: str, result: ProcessResult) -> Failure:
    """Return git's error: Unavailable if the remote could not be reached, broke off, or had a fault."""
    if status := _STATUS.search(result.err):
        passing = is_passing(int(status[1]))
    else:
        passing = bool(_TRANSPORT.search(result.err)) and b"certificate" not in result.err
    return (Unavailable if passing else Failure)(f"{what}: {result.cause}")


@dataclass(frozen=True)
class GitProcess:
    folder: Path
    """A bare repository of the bot's own."""
    alive: Alive
    token: str | None = field(repr=False)

    def output(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        result = self.run(*arguments, stdin=stdin, env=env)
        if result.code:
            raise failure(f"git {arguments[0]} failed", result)
        return result.out

    def text(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return self.output(*arguments, stdin=stdin, env=env).decode(errors="replace").strip()

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> ProcessResult:
        if arguments[0] == "push" and "--dry-run" not in arguments:
            require_ledger_write("git push")
        require_alive(self.alive)
        environment = {**_ENVIRONMENT, **self._config(), "GIT_DIR": str(self.folder), **(env or {})}
        # GitPython passes on the whole environment, and has no way to unset a variable.
        unset = [f"-u{name}" for name in os.environ if name not in environment and name not in _INHERITED]
        with stdin_file(stdin) as source:
            started = _gitpython().execute(
                ["env", *unset, "git", *arguments],
                istream=source,
                as_process=True,
                env=environment,
                start_new_session=True,
            )
        result = supervise(started.proc, SECONDS, self.alive)
        return ProcessResult(result.code, result.out, self._scrubbed(result.err), result.stopped)

    def _config(self) -> dict[str, str]:
        header = {"http.extraHeader": f"Authorization: Basic {self._credentials}"} if self.token else {}
        variables = {"GIT_CONFIG_COUNT": str(len(config := _CONFIG | header))}
        for number, (key, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    @property
    def _credentials(self) -> str:
        return base64.b64encode(f"x-access-token:{self.token}".encode()).decode()

    def _scrubbed(self, message: bytes) -> bytes:
        """Remove the token from git's message, as a server may quote the request in its refusal."""
        for secret in (self._credentials, self.token) if self.token else ():
            message = message.replace(secret.encode(), b"[token]")
        return message


def _gitpython() -> Any:
    """Import GitPython late. That fails without git, which a bot that only reads meetings does not need."""
    try:
        from git import Git
    except ImportError:
        raise Failure("Working on a repository needs git. Install it: apt-get install git") from None
    return Git("/")
