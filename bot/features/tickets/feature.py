"""Declares tickets: their policy, and the poll of the trackers."""

from bot.features import Feature
from bot.features.tickets import progress
from bot.features.tickets.policy import TicketPolicy

FEATURE = Feature(policies=[TicketPolicy()], polls={60: progress.catch_up})
