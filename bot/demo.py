"""The bot and the local workspace in one process, joined over loopback as they would be over the internet."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import SecretStr

from bot import app
from bot.local import Workspace, serve
from bot.settings import Settings


@contextmanager
def running(settings: Settings, port: int) -> Iterator[str]:
    """Gives the page's address. Real Slack tokens and the real database are never used."""
    home = settings.home / "demo"
    with app.alone(home / "workspace"):
        workspace = Workspace.seeded(home / "workspace")
        with serve(workspace, port) as server:
            local = {
                "home": home,
                "database_url": None,
                "slack_api_url": server.api_url,
                "slack_bot_token": SecretStr(workspace.bot_token),
                "slack_app_token": SecretStr(workspace.app_token),
            }
            with app.running(settings.model_copy(update=local)):
                yield server.url
