"""Starts the run of a digest, an alert check or a briefing, with the period that it covers."""

import time

from sqlalchemy import exists, select

from agents.interfaces.activity import DAY
from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime, Period
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import STOPPED
from bot.features.digests.schedules import ALERTS, BRIEFING, DIGEST
from bot.store.tables import UNASKED, RunRow, StepRow

COVERS = {"daily": DAY, "weekly": 7 * DAY}
"""The seconds that a digest usually covers, by its frequency."""
FIRST_COVER, LONGEST_COVER = 7 * DAY, 31 * DAY


def series_of(job: str, about: str) -> str:
    """Return the prefix of the origins in a series, where each run covers the time since the one before."""
    return f"{job} {about} "


def start(engine: Engine, key: str, channel: str, job: str, about: str, zone: str, by: str = UNASKED) -> None:
    """Start a job's run. `key` names the slot or the request, and a second start with it does nothing."""
    asked, now = by != UNASKED, time.time()
    # A digest that someone asks for takes nothing away from the next one. An alert is said only once.
    series = series_of(job, about)
    origin = f"asked {key}" if asked and job != ALERTS else f"{series}{key}"
    row = RunRow(origin=origin, channel=channel, started_by=by, started_at=now)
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
    """Return where a digest's period begins. One that is asked for covers at least its usual time."""
    if previous is None:
        return now - (usual if asked else FIRST_COVER)
    since = max(previous, now - LONGEST_COVER)
    return min(since, now - usual) if asked else since
