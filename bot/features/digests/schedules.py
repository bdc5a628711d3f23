"""A channel's schedule, its jobs, and the runs that they start: digests, alerts and briefings."""

import datetime as dt
import time
from collections.abc import Iterator

from pydantic import BaseModel
from sqlalchemy import exists, select

from agents.interfaces.activity import DAY, HOUR
from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime, Period
from agents.records.meeting import MeetingType
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import STOPPED
from bot.events.timetable import WORKING_DAYS, Day, Job, Times
from bot.store import runs
from bot.store.tables import UNASKED, RunRow, ScheduleRow, StepRow

DIGEST, ALERTS, BRIEFING = "digest", "alerts", "briefing"

LATE = 4 * HOUR
CHECKS = (9, 15)
"""Six hours apart, and none at night: an alert notifies people, and the next check covers the gap."""
BRIEF_BEFORE = dt.timedelta(hours=1)
COVERS = {"daily": DAY, "weekly": 7 * DAY}
FIRST_COVER, LONGEST_COVER = 7 * DAY, 31 * DAY


class Recurring(Times, frozen=True):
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
    """The channels that have records and no schedule, each with whoever started its first run."""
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


def series_of(job: str, about: str) -> str:
    """Begins the origin of each run that covers the time since the one before it."""
    return f"{job} {about} "


def start(engine: Engine, key: str, channel: str, job: str, about: str, zone: str, by: str = UNASKED) -> None:
    """`key` names the slot or the request, and a second start with it does nothing."""
    asked, now = by != UNASKED, time.time()
    # A digest that someone asks for takes nothing away from the next one. An alert is said only once.
    series = series_of(job, about)
    origin = f"asked {key}" if asked and job != ALERTS else f"{series}{key}"
    row = RunRow(origin=origin, channel=channel, started_by=by, started_at=now, state="active")
    # A digest that failed has told nobody its news.
    previous = _last_start(engine, channel, series, unless_stopped=job == DIGEST)
    period = {"since": previous or 0, "until": now, "zone": zone, "asked": asked}
    subject: Period
    if job == DIGEST:
        since = _digest_since(previous, now, COVERS[about], asked)
        subject = DigestTime.model_validate(dict(period, since=since, frequency=about))
    elif job == BRIEFING:
        subject = BriefingTime.model_validate(dict(period, type=about))
    else:
        # Two checks can't follow the same one, so no two cover the same moment.
        subject, row.content = AlertCheck.model_validate(period), f"alerts after {previous or 0}"
    control.start_once(engine, row, subject)


def _last_start(engine: Engine, channel: str, series: str, unless_stopped: bool) -> float | None:
    earlier = select(RunRow.started_at).filter_by(channel=channel).where(RunRow.origin.startswith(series))
    if unless_stopped:
        earlier = earlier.where(~exists().where(StepRow.run_id == RunRow.id, StepRow.state.in_(STOPPED)))
    with engine.database.read() as session:
        return session.scalar(earlier.order_by(RunRow.id.desc()).limit(1))


def _digest_since(previous: float | None, now: float, usual: float, asked: bool) -> float:
    """One that is asked for covers at least its usual time."""
    if previous is None:
        return now - (usual if asked else FIRST_COVER)
    since = max(previous, now - LONGEST_COVER)
    return min(since, now - usual) if asked else since
