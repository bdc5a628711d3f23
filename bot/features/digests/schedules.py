"""Stores a channel's schedule of digests, alerts and briefings, and lists its jobs."""

import datetime as dt
import time
from collections.abc import Iterator

from pydantic import BaseModel
from sqlalchemy import select

from agents.interfaces.activity import HOUR
from agents.records.meeting import MeetingType
from bot.engine.core import Engine
from bot.events.timetable import WORKING_DAYS, Day, Job, Times
from bot.store import runs
from bot.store.tables import ScheduleRow

DIGEST, ALERTS, BRIEFING = "digest", "alerts", "briefing"

LATE = 4 * HOUR
CHECKS = (9, 15)
"""The hours of the alert checks. None is at night: alerts notify people, and the next covers the gap."""
BRIEF_BEFORE = dt.timedelta(hours=1)


class Recurring(Times, frozen=True):
    """A recurring meeting, which gets a briefing."""

    type: MeetingType


class Schedule(BaseModel, frozen=True):
    zone: str
    daily: Times = Times(days=WORKING_DAYS, at=dt.time(9))
    weekly: Times = Times(days=(), at=dt.time(16))
    alerts: tuple[Day, ...] = WORKING_DAYS
    meetings: tuple[Recurring, ...] = ()


def schedule_of(engine: Engine, channel: str) -> Schedule | None:
    with engine.database.read() as session:
        row = session.get(ScheduleRow, channel)
    return Schedule.model_validate(row.body) if row else None


def set_schedule(engine: Engine, channel: str, schedule: Schedule, unless_set: bool = False) -> None:
    with engine.database.write() as session:
        if session.get(ScheduleRow, channel) is None or not unless_set:
            body = schedule.model_dump(mode="json")
            session.merge(ScheduleRow(channel=channel, body=body, set_at=time.time()))


def unscheduled(engine: Engine) -> dict[str, str]:
    """Return the channels that have records and no schedule, each with whoever started its first run."""
    with engine.database.read() as session:
        return runs.first_starters(session, but=session.scalars(select(ScheduleRow.channel)).all())


def jobs(engine: Engine) -> Iterator[Job]:
    with engine.database.read() as session:
        rows = session.scalars(select(ScheduleRow)).all()
    for row in rows:
        schedule = Schedule.model_validate(row.body)
        checks = [Times(days=schedule.alerts, at=dt.time(hour)) for hour in CHECKS]
        for name, about, times, grace in (
            (DIGEST, "daily", schedule.daily, LATE),
            (DIGEST, "weekly", schedule.weekly, LATE),
            *((ALERTS, "", check, LATE) for check in checks),
            # Once its meeting has begun, a briefing is too late.
            *((BRIEFING, m.type, m.shifted(-BRIEF_BEFORE), BRIEF_BEFORE.seconds) for m in schedule.meetings),
        ):
            yield Job(name, row.channel, times, schedule.zone, grace, row.set_at, about)
