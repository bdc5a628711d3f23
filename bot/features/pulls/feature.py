"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.pulls import runs
from bot.features.pulls.policy import PullPolicy

FEATURE = Feature(policies=[PullPolicy()], polls={30: runs.catch_up})
