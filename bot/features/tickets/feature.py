"""Declares tickets: their policies and polls."""

from bot.features import Feature
from bot.features.tickets import progress
from bot.features.tickets.comparing import ComparisonPolicy, Rechecking
from bot.features.tickets.linking import LinkPolicy
from bot.features.tickets.policy import CommentPolicy, TicketPolicy

FEATURE = Feature(
    policies=[TicketPolicy(), LinkPolicy(), ComparisonPolicy(), CommentPolicy()],
    polls={60: progress.catch_up, 65: Rechecking()},
)
