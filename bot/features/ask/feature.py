"""Declares nothing, as questions need only their route and their Slack code."""

from bot.features import Feature

FEATURE = Feature()
