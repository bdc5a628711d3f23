"""Makes the model's client from the settings."""

from agents.base import Failure
from agents.model import Claude
from bot.settings import BadSettings, Settings


def claude_for(settings: Settings) -> Claude | None:
    """Return the model client, or None if there is no key, which is what offline means."""
    if not (key := settings.anthropic_api_key):
        return None
    try:
        url, workspace = settings.anthropic_base_url, settings.anthropic_workspace_id
        return Claude(key.get_secret_value(), url, settings.models, workspace_id=workspace)
    except Failure as fault:
        raise BadSettings(str(fault)) from None
