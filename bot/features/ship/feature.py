"""Declares `/ship`: its policies, its recipes, and the polls of what it has pushed."""

from agents.interfaces.recipes import Recipes
from bot.features import Feature
from bot.features.ship.policy import FollowUpPolicy, ShipPolicy
from bot.features.ship.polling import poll_shipped
from bot.features.ship.recipes import recipes_for
from bot.features.ship.updates import poll_local_branches

FEATURE = Feature(
    policies=[ShipPolicy(), FollowUpPolicy()],
    interfaces={Recipes: recipes_for},
    polls={20: poll_shipped, 21: poll_local_branches},
)
