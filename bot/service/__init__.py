"""What a person can read and do, from any front end. Permission and visibility are checked here."""

from bot.engine.card_views import Beaten, Outdated, Seen
from bot.engine.editable import NotSaid
from bot.service.access import Membership, Permission, ProjectChannels, Viewer, Visibility
from bot.service.service import SHIP_NEEDS_KEY, SHIP_USAGE, AlreadySubmitted, Delivery, Service, WaitingRun

__all__ = [
    "SHIP_NEEDS_KEY",
    "SHIP_USAGE",
    "AlreadySubmitted",
    "Beaten",
    "Delivery",
    "Membership",
    "NotSaid",
    "Outdated",
    "Permission",
    "ProjectChannels",
    "Seen",
    "Service",
    "Viewer",
    "Visibility",
    "WaitingRun",
]
