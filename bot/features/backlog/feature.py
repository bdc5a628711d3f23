"""Declares the backlog: its part of the poll, and the loop that does its longer work."""

from bot.features import Feature, Loop
from bot.features.backlog import filling, following

FEATURE = Feature(
    polls={25: following.catch_up},
    loops=[Loop(filling.PAUSE, filling.Filler, only_on_poller=True)],
)
