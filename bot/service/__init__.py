"""What a person can read and do, from any front end. Permission and visibility are checked here."""

from bot.engine.card_views import AlreadyDecided, Outdated, SeenCard
from bot.engine.editable import NotSaid
from bot.engine.membership import Membership
from bot.service.access import Permission, ProjectChannels, Viewer, Visibility
from bot.service.meetings import AlreadySubmitted
from bot.service.service import SHIP_NEEDS_KEY, SHIP_USAGE, Delivery, Service, WaitingRun
from bot.service.viewers import project_service

__all__ = [
    "SHIP_NEEDS_KEY",
    "SHIP_USAGE",
    "AlreadyDecided",
    "AlreadySubmitted",
    "Delivery",
    "Membership",
    "NotSaid",
    "Outdated",
    "Permission",
    "ProjectChannels",
    "SeenCard",
    "Service",
    "Viewer",
    "Visibility",
    "WaitingRun",
    "project_service",
]
