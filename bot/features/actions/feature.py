"""Declares actions: the policy that has their owners told."""

from bot.features import Feature
from bot.features.actions.policy import ActionPolicy

FEATURE = Feature(policies=[ActionPolicy()])
