"""Replaces a stored zone such as EST, which never follows summer time, with the place that was meant."""

import logging
from contextlib import suppress
from typing import Any

from sqlalchemy import select, update

from bot.events import zones
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.services import SlackServices, reply_key
from bot.store.tables import IntentRow

log = logging.getLogger(__name__)

PEOPLE = 30
"""How many of a channel's members are looked up."""


def correct(services: SlackServices, table: type[Any], what: str, command: str) -> None:
    """Correct the zones in a table that has a `channel`, and a JSON `body` with a `zone`.

    `what` names the setting to its channel, and `command` is how they change it.
    """
    with services.engine.database.read() as session:
        stored = session.execute(select(table.channel, table.body["zone"].as_string())).all()
    for channel, zone in stored:
        try:
            if zones.is_fixed(zone):
                with suppress(SlackRefusal):  # The bot is no longer in the channel.
                    _correct(services, table, what, command, channel, zone)
        except Exception as error:
            log.warning("Could not correct the time zone %s of %s: %r", zone, channel, error)


def _correct(
    services: SlackServices, table: type[Any], what: str, command: str, channel: str, zone: str
) -> None:
    """Store the likeliest zone, and tell the channel once, since only its people know for certain."""
    key = f"zone {channel} {what} {zone}"
    with services.engine.database.read() as session:
        told = session.get(IntentRow, reply_key(key))
    if told and told.receipt and not zones.meanings(zone):
        return
    members = map(services.members.users.get, sorted(services.members.channels.get(channel))[:PEOPLE])
    meant = zones.meant_by(zone, (member.zone for member in members if member.person))
    outcome = f"It now goes by {meant} time." if meant != zone else "I can't tell which place was meant."
    text = f"This channel's {what} had the time zone {zone}, which ignores summer time. {outcome}"
    with suppress(SlackRefusal):  # The hour is put right even where the bot may not post.
        services.reply(key, channel, None, b.notice(f"{text} To name a city, use {command}."))
    with services.engine.database.write() as session:
        body = session.scalar(select(table.body).filter_by(channel=channel))
        if body and body["zone"] == zone:
            session.execute(update(table).filter_by(channel=channel).values(body=body | {"zone": meant}))
