"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.bugs import builds
from bot.features.bugs.policy import ReportPolicy

FEATURE = Feature(policies=[ReportPolicy()], polls={40: builds.watch})
