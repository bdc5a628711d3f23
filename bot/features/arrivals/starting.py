"""Starts the run of a meeting that has arrived."""

import datetime as dt
import logging

from agents.records.meeting import Meeting, describe
from bot.engine import amend
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.arrivals.events import Arrival
from bot.queries.same_meeting import content_of
from bot.service import AlreadySubmitted
from bot.service.meetings import start_meeting
from bot.store import records
from bot.store.tables import UNASKED, RunRow
from bot.text import printable

log = logging.getLogger(__name__)


def start(engine: Engine, key: str, arrival: Arrival, zone: dt.tzinfo) -> None:
    """Start it in a thread of its own, unless its channel has it. `zone` is the channel's."""
    transcript = arrival.transcript
    # A service's meetings are different ones even if their words are the same.
    content = key if arrival.service else content_of(transcript)
    row = RunRow(origin=key, channel=arrival.channel, content=content, started_by=UNASKED)
    meeting = _described(arrival, zone)
    try:
        start_meeting(engine, row, meeting, transcript)
    except AlreadySubmitted as refusal:
        log.info("Left out %s, which is the meeting of run %s", key, refusal.earlier.id)
        with engine.change(refusal.earlier.id) as run:
            if run.row.state != "forgotten":
                _complete(run, meeting)


def _complete(run: Run, known: Meeting) -> None:
    """Give the copy that came first what its source knows, but undo nothing that a person did."""
    meeting = run.read(run.subject)
    assert isinstance(meeting, Meeting)
    # Not `held_in`, or this event would start a second meeting if it were handled again.
    meeting = meeting.model_copy(update={"participants": meeting.participants or known.participants})
    if meeting.title_from and not (meeting.comment or known.title_from):
        meeting = meeting.titled(known.title)
    records.revise(run.session, run.subject, meeting, author=None)
    approved = (run.read(row) for row in run.records.values() if row.state == "approved")
    reopens = any(record.dated(known.date) != record for record in approved)
    if meeting.date_assumed and not (known.date_assumed or reopens):
        amend.redate(run, known.date, UNASKED)


def _described(arrival: Arrival, zone: dt.tzinfo) -> Meeting:
    title = " ".join(printable(arrival.title).split())
    day = arrival.start.astimezone(zone).date() if arrival.start else arrival.date
    meeting = describe(arrival.transcript, title, "", day or dt.datetime.now(zone).date())
    meeting = meeting.model_copy(update={"held_in": arrival.service, "participants": arrival.participants})
    meeting = meeting.titled(title) if title else meeting
    return meeting.dated(day) if day else meeting
