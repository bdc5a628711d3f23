"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.ship.policy import ShipPolicy

FEATURE = Feature(policies=[ShipPolicy()])
