"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.ship.policy import ShipPolicy
from bot.features.ship.polling import check_pull_requests

FEATURE = Feature(policies=[ShipPolicy()], polls={20: check_pull_requests})
