"""When a person may be sent a message about their actions."""

import datetime as dt

from bot.features.actions import switch
from bot.features.actions.working_hours import is_at_work
from bot.slack.services import SlackServices


def is_wanted(services: SlackServices, user: str) -> bool:
    """Return False if they, or whoever runs the bot, have turned these messages off."""
    with services.engine.database.read() as session:
        return services.engine.settings.countersign_owner_messages != "off" and switch.is_on(session, user)


def is_good_time(services: SlackServices, user: str) -> bool:
    if services.engine.settings.countersign_owner_messages == "at-once":
        return True
    now = dt.datetime.now(services.members.users.get(user).zone)
    with services.engine.database.read() as session:
        return is_at_work(session, user, now)
