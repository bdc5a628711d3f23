"""Starts the run of a meeting that has arrived."""

import datetime as dt
import logging

from agents.records.meeting import Meeting, describe
from bot.engine.core import Engine
from bot.features.arrivals.events import Arrival
from bot.queries.same_meeting import content_of
from bot.service import AlreadySubmitted
from bot.service.meetings import start_meeting
from bot.store.tables import UNASKED, RunRow
from bot.text import printable

log = logging.getLogger(__name__)


def start(engine: Engine, key: str, arrival: Arrival, zone: dt.tzinfo) -> None:
    """Start it in a thread of its own, unless its channel has it. `zone` is the channel's."""
    transcript = arrival.transcript
    # A service's meetings are different ones even if their words are the same.
    content = key if arrival.service else content_of(transcript)
    row = RunRow(origin=key, channel=arrival.channel, content=content, started_by=UNASKED)
    try:
        start_meeting(engine, row, _described(arrival, zone), transcript)
    except AlreadySubmitted as refusal:
        log.info("Left out %s, which is the meeting of run %s", key, refusal.earlier.id)


def _described(arrival: Arrival, zone: dt.tzinfo) -> Meeting:
    title = " ".join(printable(arrival.title).split())
    day = arrival.start.astimezone(zone).date() if arrival.start else arrival.date
    meeting = describe(arrival.transcript, title, "", day or dt.datetime.now(zone).date())
    meeting = meeting.model_copy(update={"held_in": arrival.service, "participants": arrival.participants})
    meeting = meeting.titled(title) if title else meeting
    return meeting.dated(day) if day else meeting
