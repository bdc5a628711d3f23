"""Declares the stand-ups' scheduled jobs, and what forgetting a summary erases."""

from bot.features import Feature
from bot.features.standups import slots
from bot.features.standups.policy import RollCallPolicy

FEATURE = Feature(policies=[RollCallPolicy()], schedule=slots.jobs)
