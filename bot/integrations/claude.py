"""Makes the model's client from the settings."""

from agents.base import Failure
from agents.model import Claude, has_price
from bot.settings import BadSettings, Settings


def claude_for(settings: Settings) -> Claude | None:
    """Return the model client, or None if there is no key or cloud, which is what offline means."""
    if not settings.has_claude:
        return None
    # A name in countersign.toml has a price, but the id that is made of it for Bedrock may have none.
    for model in map(settings.model_id, settings.config.models.values()):
        if not has_price(model):
            raise BadSettings(
                f"No price is known for {model}, so no budget could be kept. "
                "Under [models] in countersign.toml, give the model's full id on Bedrock."
            )
    try:
        return Claude(settings, settings.models)
    except Failure as fault:
        raise BadSettings(str(fault)) from None
