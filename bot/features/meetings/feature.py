"""What this feature adds to the bot."""

from bot.features import Feature

FEATURE = Feature()
