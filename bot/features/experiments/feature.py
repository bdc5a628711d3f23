"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.experiments.policy import EvidencePolicy

FEATURE = Feature(policies=[EvidencePolicy()])
