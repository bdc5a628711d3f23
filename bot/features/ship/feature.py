"""Declares `/ship`: its policy, its recipes, and the poll of the pull requests that it has opened."""

from agents.interfaces.recipes import Recipes
from bot.features import Feature
from bot.features.ship.policy import ShipPolicy
from bot.features.ship.polling import poll_shipped
from bot.features.ship.recipes import recipes_for

FEATURE = Feature(policies=[ShipPolicy()], interfaces={Recipes: recipes_for}, polls={20: poll_shipped})
