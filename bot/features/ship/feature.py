"""Declares `/ship`: its policy, and the poll of the pull requests that it has opened."""

from bot.features import Feature
from bot.features.ship.policy import ShipPolicy
from bot.features.ship.polling import poll_shipped

FEATURE = Feature(policies=[ShipPolicy()], polls={20: poll_shipped})
