"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.publishing.policy import PublishingPolicy

FEATURE = Feature(policies=[PublishingPolicy()])
