"""Makes the model's client from the settings."""

from agents.base import Failure
from agents.model import Claude
from bot.settings import BadSettings, Settings


def claude_for(settings: Settings) -> Claude | None:
    """Return the model client, or None if there is no key or cloud, which is what offline means."""
    try:
        return Claude(settings, settings.models) if settings.has_claude else None
    except Failure as fault:
        raise BadSettings(str(fault)) from None
