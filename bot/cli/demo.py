"""Runs the bot and the local workspace in one process. They talk over loopback, as over the internet."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from pydantic import SecretStr

from bot import app
from bot.local import Workspace, sample_repository, serve
from bot.settings import MCP_PATH, BadSettings, Project, Settings, Source

UNPACED = 10_000
"""The local workspace takes updates as fast as they come."""


@contextmanager
def running(settings: Settings, port: int) -> Iterator[str]:
    """Run the demo, and yield its page's address. Of the user's credentials, it uses only Claude's."""
    home = settings.home / "demo"
    try:
        lock = FileLock(home / "workspace.lock", blocking=False).acquire()
    except Timeout:
        raise BadSettings(f"Another Countersign is already running on {home / 'workspace'}.") from None
    with lock:
        workspace = Workspace.seeded(home / "workspace")
        projects = {}
        if settings.has_claude:
            sample_repository.create(home / "invoices")
            workspace.sample_change = sample_repository.CHANGE
            projects["sample"] = Project(
                channels=tuple(channel.id for channel in workspace.team.channels if not channel.direct),
                repositories={"invoices": Source(path=home / "invoices")},
            )
        silent = settings.countersign_owner_messages == "off"
        with serve(workspace, port) as server:
            bots_port = _free_port(port and port + 1)
            local = Settings(
                home=home,
                slack_api_url=server.api_url,
                slack_bot_token=SecretStr(workspace.bot_token),
                slack_app_token=SecretStr(workspace.app_token),
                slack_updates_per_minute=UNPACED,
                # Whoever tries the demo plays every part, whatever the hour.
                countersign_owner_messages="off" if silent else "at-once",
                countersign_mcp_url=f"http://127.0.0.1:{bots_port}{MCP_PATH}",
                **settings.claude_access(),
                config=settings.config.model_copy(update={"projects": projects}),
            )
            with app.running(local, port=bots_port):
                yield server.url


def _free_port(wanted: int) -> int:
    """Prefer the same port at each start, so that what was pasted into a coding agent keeps working."""
    with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", wanted)) as listener:
        return int(listener.getsockname()[1])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
