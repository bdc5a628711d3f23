"""The order of set-up: Slack, Claude, and then projects until the person is done."""

import json
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bot.cli.app_manifest import commands_taken
from bot.cli.init import connections, files, projects
from bot.cli.init.connecting import Connection, connect
from bot.cli.init.questions import confirm, heading, one_of, tell
from bot.settings import CONFIG_FILE, ENV_FILE, BadSettings, Settings

NEW_APP = "https://api.slack.com/apps?new_app=1&manifest_json="


def set_up(manifest: dict[str, Any], url: str | None) -> None:
    settings = Settings.load()
    tell(f"This sets up {ENV_FILE} and {CONFIG_FILE} in {Path.cwd()}")
    tell("Answers are saved as you go, so you can stop with Ctrl-C and run it again.")
    _keep_out_of_git()
    if not settings.slack_bot_token:
        _offer_app(manifest)
    has_slack = connect(connections.SLACK_BOT)
    connect(events := connections.for_slack_events(settings, url))
    if settings.has_claude:
        connect(connections.CLAUDE[settings.countersign_claude_provider])
    else:
        _choose_claude()
    for connection in connections.of_projects(settings):
        connect(connection)
    if not has_slack:
        return
    if not settings.config.projects:
        projects.add_project()
    while step := _next_step(events):
        step()


def _keep_out_of_git() -> None:
    if not (shutil.which("git") and _git("rev-parse", "--is-inside-work-tree")):
        return
    if _git("ls-files", "--error-unmatch", str(ENV_FILE)):
        raise BadSettings(f"git tracks {ENV_FILE}, which is to hold tokens. Run: git rm --cached {ENV_FILE}")
    if not _git("check-ignore", str(ENV_FILE)):
        tell(f"{ENV_FILE} will hold tokens, and in this git repository it could be committed.")
        if confirm("Add it to .gitignore?", default=True):
            files.ignore_in_git()


def _git(*arguments: str) -> bool:
    return subprocess.run(["git", *arguments], capture_output=True).returncode == 0


def _offer_app(manifest: dict[str, Any]) -> None:
    heading("The Slack app")
    print(NEW_APP + quote(json.dumps(manifest, separators=(",", ":")), safe=",:/"), end="\n\n")
    tell("Open the link above, choose your workspace, and create the app.")
    tell(commands_taken(manifest))


def _choose_claude() -> None:
    heading("Claude")
    options: dict[str, Connection | None] = {one.title: one for one in connections.CLAUDE.values()}
    none = (
        "Not now" if Settings.load().has_claude else "Not now: plain rules draft, and miss most of a meeting"
    )
    while provider := one_of("How do you reach Claude?", options | {none: None}):
        if connect(provider, anew=True):
            return


def _next_step(events: Connection) -> Callable[[], object] | None:
    names = Settings.load().config.projects
    steps: dict[str, Callable[[], object] | None] = {
        "Finish, and check everything": None,
        "Add a project": projects.add_project,
        **{f"Add to {name}": partial(projects.extend_project, name) for name in names},
        "Replace a token": partial(_replace_token, events),
    }
    print()
    return one_of("What next?", steps)


def _replace_token(events: Connection) -> None:
    in_use = (connections.SLACK_BOT, events, *connections.replaceable(Settings.load()))
    steps: dict[str, Callable[[], object]] = {one.title: partial(connect, one, anew=True) for one in in_use}
    one_of("Which?", {"None": lambda: None, "Claude": _choose_claude, **steps})()
