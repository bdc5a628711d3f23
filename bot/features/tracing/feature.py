"""Declares the poll that renews the reports."""

from bot.features import Feature
from bot.features.tracing import board

# The reports come last, since they show what the other polls found.
FEATURE = Feature(polls={90: board.refresh_all})
