"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.pulls.policy import PullPolicy

FEATURE = Feature(policies=[PullPolicy()])
