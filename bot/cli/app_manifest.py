"""The Slack app's manifest, as the `init` and `manifest` commands offer it."""

from collections.abc import Collection
from typing import Any

from bot.app import manifest
from bot.cli.errors import fail
from bot.slack.commands import COMMAND


def app_manifest(url: str | None, without: Collection[str]) -> dict[str, Any]:
    """Return the manifest for these options, or end the command if they are wrong."""
    if url and not url.startswith("https://"):
        fail("Slack needs an address that starts with https://.")
    try:
        return manifest(url, without)
    except ValueError as error:
        fail(str(error))


def commands_taken(app: dict[str, Any]) -> str:
    """Return a warning about the commands that installing the app takes from others, if there are any."""
    taken = [one["command"] for one in app["features"]["slash_commands"] if one["command"] != COMMAND]
    if not taken:
        return ""
    return (
        f"Installing this takes {' and '.join(taken)} from any app that has the same command. "
        f"To leave one alone, add --without {taken[0]}."
    )
