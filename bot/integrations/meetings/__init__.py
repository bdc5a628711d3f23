"""Connects a mapped meeting to the service that holds it, Zoom or Google Meet."""

from bot.integrations.meetings.google_sign_in import SETUP as MEET_SETUP
from bot.integrations.meetings.meet import Meet
from bot.integrations.meetings.zoom import SETUP as ZOOM_SETUP
from bot.integrations.meetings.zoom import Zoom
from bot.integrations.polled import PolledSource
from bot.settings import MappedMeeting, Settings

__all__ = ["MEET_SETUP", "ZOOM_SETUP", "source_for"]


def source_for(settings: Settings, mapped: MappedMeeting) -> PolledSource:
    """Return the meeting's source without sending a request. Raise Failure if its credentials are not set."""
    return Zoom(settings, mapped) if mapped.room.service == "Zoom" else Meet(settings, mapped)
