"""Finds the time zone of a channel, for what no one person has asked for."""

from collections import Counter
from zoneinfo import ZoneInfo

from bot.slack.services import SlackServices
from bot.store.tables import ScheduleRow


def zone_of(services: SlackServices, channel: str) -> ZoneInfo:
    """Return the zone of the channel's schedule, or else the commonest among its people."""
    with services.engine.database.read() as session:
        if schedule := session.get(ScheduleRow, channel):
            return ZoneInfo(schedule.body["zone"])
    zones = Counter(one.zone.key for one in services.members.people_in(channel))
    return ZoneInfo(max(sorted(zones), key=lambda zone: zones[zone], default="UTC"))
