"""Replaces a stored zone such as EST, which never follows summer time, with the place that was meant."""

import logging
from contextlib import suppress

from sqlalchemy import select, update

from bot.events import zones
from bot.features.standups.routine import LONG_COMMAND
from bot.slack import blocks as b
from bot.slack.api import Declined
from bot.slack.services import SlackServices, reply_key
from bot.store.tables import IntentRow, ScheduleRow, StandupRow

log = logging.getLogger(__name__)

PEOPLE = 30
"""How many of a channel's members are looked up."""
Table = type[ScheduleRow] | type[StandupRow]
TABLES: dict[Table, tuple[str, str]] = {
    ScheduleRow: ("schedule", "/countersign schedule"),
    StandupRow: ("stand-up", f"{LONG_COMMAND} settings"),
}


def correct(services: SlackServices) -> None:
    for table in TABLES:
        with services.engine.database.read() as session:
            stored = session.execute(select(table.channel, table.body["zone"].as_string())).all()
        for channel, zone in stored:
            try:
                if zones.is_fixed(zone):
                    with suppress(Declined):  # The bot is no longer in the channel.
                        _correct(services, table, channel, zone)
            except Exception as error:
                log.warning("Could not correct the time zone %s of %s: %r", zone, channel, error)


def _correct(services: SlackServices, table: Table, channel: str, zone: str) -> None:
    """The channel is told once, since only its people know for certain."""
    what, command = TABLES[table]
    key = f"zone {channel} {what} {zone}"
    with services.engine.database.read() as session:
        told = session.get(IntentRow, reply_key(key))
    if told and told.receipt and not zones.meanings(zone):
        return
    members = map(services.members.users.get, sorted(services.members.channels.get(channel))[:PEOPLE])
    meant = zones.meant_by(zone, (member.zone for member in members if member.person))
    outcome = f"It now goes by {meant} time." if meant != zone else "I can't tell which place was meant."
    text = f"This channel's {what} had the time zone {zone}, which ignores summer time. {outcome}"
    with suppress(Declined):  # The hour is put right even where the bot may not post.
        services.reply(key, channel, None, b.notice(f"{text} To name a city, use {command}."))
    with services.engine.database.write() as session:
        body = session.scalar(select(table.body).filter_by(channel=channel))
        if body and body["zone"] == zone:
            session.execute(update(table).filter_by(channel=channel).values(body=body | {"zone": meant}))
