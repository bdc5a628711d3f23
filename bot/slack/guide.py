from bot.slack.help_text import greeting as greeting
from bot.slack.help_text import help_message as manual

__all__ = ["greeting", "manual"]
