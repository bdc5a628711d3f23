"""Stores an event when a job's time comes, under a key that makes a second copy a no-op.

The scheduler stores nothing: its jobs come from the database, so any number of processes may run one.
"""

import datetime as dt
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger

from bot.engine.core import Engine
from bot.events.inbox import EventInbox
from bot.events.timetable import UTC, Due, Job

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(
        self, engine: Engine, inbox: EventInbox, schedules: Sequence[Callable[[Engine], Iterable[Job]]]
    ) -> None:
        self._engine, self._inbox, self._schedules = engine, inbox, schedules
        self._scheduler = BackgroundScheduler(timezone=UTC, executors={"default": ThreadPoolExecutor(1)})

    @contextmanager
    def running(self) -> Iterator[None]:
        self._scheduler.start()
        try:
            yield
        finally:
            # Shutting down holds a lock that a job in progress may need, so it must not wait for one.
            self._scheduler.shutdown(wait=False)

    def reload(self) -> None:
        """Read the schedules again, and look at the clock, which may have jumped while the machine slept."""
        jobs = (job for schedule in self._schedules for job in schedule(self._engine))
        wanted = {repr(job): job for job in jobs if job.times.days}
        known = {entry.id for entry in self._scheduler.get_jobs()}
        for name in known - wanted.keys():
            self._scheduler.remove_job(name)
        for name in wanted.keys() - known:
            job = wanted[name]
            # The first run may be in the past, which is how a slot missed in an outage is made up for.
            late = {"next_run_time": next_slot(job), "misfire_grace_time": int(job.grace), "coalesce": True}
            self._scheduler.add_job(self._fire, _trigger(job), [job], id=name, name=job.name, **late)
        self._scheduler.wakeup()

    def _fire(self, job: Job) -> None:
        try:
            if (slot := next_slot(job)).timestamp() <= time.time():
                day, until = slot.date(), slot.timestamp() + job.grace
                due = Due(job=job.name, channel=job.channel, about=job.about, day=day, good_until=until)
                self._inbox.store(job.key(day), due)
        except Exception as error:
            log.error("Could not enqueue %s for %s, and will try again: %r", job.name, job.channel, error)
            self._scheduler.remove_job(repr(job))


def next_slot(job: Job) -> dt.datetime:
    """Return the job's next time, in its zone. A missed one counts while it can be made up for."""
    after = dt.datetime.fromtimestamp(max(time.time() - job.grace, job.set_at), UTC)
    slot: dt.datetime = _trigger(job).get_next_fire_time(None, after)
    return slot


def _trigger(job: Job) -> CronTrigger:
    # Days by name, as APScheduler counts them from Monday. Without a zone it would take the host's.
    at, days = job.times.at, ",".join(job.times.days)
    return CronTrigger(day_of_week=days, hour=at.hour, minute=at.minute, timezone=ZoneInfo(job.zone))
