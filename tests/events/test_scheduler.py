"""The real scheduler, on a clock that jumps."""

import datetime as dt
import threading
import time
import uuid
from contextlib import contextmanager

import pytest

from bot.events.scheduler import Scheduler
from bot.events.timetable import DAYS, WORKING_DAYS, Job, Times, zone_named

HOUR = 3600


def job(at, zone="Europe/Lisbon", days=DAYS, set_at=0):
    return Job("digest", "C1", Times(days=days, at=dt.time.fromisoformat(at)), zone, 4 * HOUR, set_at)


class ScheduledJobs:
    """Runs the scheduler on some jobs, and stands in for its inbox."""

    def __init__(self, clock, *jobs):
        self.clock, self.jobs, self.fired, self.broken = clock, list(jobs), [], 0

    @contextmanager
    def running(self):
        self.scheduler = Scheduler(engine=None, inbox=self, schedules=[lambda _: self.jobs])
        with self.scheduler.running():
            self.settle()
            yield self

    def passes(self, *moments):
        """In UTC."""
        for moment in moments:
            self.clock.to(moment)
            self.settle()

    def settle(self):
        """A job of our own, due last, tells when the scheduler has dealt with the others."""
        self.scheduler.reload()
        done = threading.Event()
        # Jobs that are due at the same instant run in the order of their ids.
        last = self.scheduler._scheduler.add_job(done.set, id=f"~{uuid.uuid4()}", misfire_grace_time=None)
        assert done.wait(20)
        # This waits until the scheduler has removed the job, which it cannot do once it is stopping.
        assert self.scheduler._scheduler.get_job(last.id) is None

    @property
    def slots(self):
        return list(dict.fromkeys(key for key, _ in self.fired))

    def store(self, key, due):
        if self.broken:
            self.broken -= 1
            raise OSError("The database is away.")
        self.fired.append((key, f"{dt.datetime.now(dt.UTC):%m-%d %H:%M}"))


def half_hours(start, count):
    return [str(dt.datetime.fromisoformat(start) + dt.timedelta(minutes=30 * n)) for n in range(count)]


def test_weekdays_are_monday_to_friday_in_the_jobs_zone_and_not_the_hosts(clock):
    with ScheduledJobs(clock, job("09:00", "Pacific/Auckland", WORKING_DAYS)).running() as jobs:
        jobs.passes(*(f"2026-03-{day:02} {at}" for day in range(2, 9) for at in ("19:59", "20:00")))
    assert jobs.fired == [(f"digest C1 2026-03-0{n + 1} 09:00", f"03-0{n} 20:00") for n in (2, 3, 4, 5, 8)]


@pytest.mark.parametrize(
    ("at", "start", "slot", "first"),
    [
        ("02:30", "2026-03-08 05:00", "2026-03-08 02:30", "03-08 07:30"),
        ("09:00", "2026-03-08 11:00", "2026-03-08 09:00", "03-08 13:00"),
        ("01:30", "2026-11-01 04:00", "2026-11-01 01:30", "11-01 05:30"),
        ("09:00", "2026-11-01 12:00", "2026-11-01 09:00", "11-01 14:00"),
    ],
    ids=["skipped hour", "morning after spring", "repeated hour", "morning after autumn"],
)
def test_a_change_of_the_clocks_neither_loses_nor_doubles_a_slot(clock, at, start, slot, first):
    clock.to(start)
    with ScheduledJobs(clock, job(at, "America/New_York")).running() as jobs:
        jobs.passes(*half_hours(start, 9))
    with jobs.running():
        jobs.passes(*half_hours(start, 16)[9:])
    assert (jobs.slots, jobs.fired[0][1]) == ([f"digest C1 {slot}"], first)


@pytest.mark.parametrize("asleep", [True, False], ids=["asleep", "stopped"])
@pytest.mark.parametrize(("back", "late"), [("05 12:59", ["digest C1 2026-03-05 09:00"]), ("05 13:01", [])])
def test_after_an_outage_only_a_slot_that_was_just_missed_is_made_up_for(clock, asleep, back, late):
    with ScheduledJobs(clock, job("09:00")).running() as jobs:
        if asleep:
            jobs.passes(f"2026-03-{back}")
    if not asleep:
        clock.to(f"2026-03-{back}")
        with jobs.running():
            pass
    assert [key for key, _ in jobs.fired] == late


def test_a_new_time_replaces_the_old_and_makes_up_for_nothing(clock):
    with ScheduledJobs(clock, job("09:00")).running() as jobs:
        jobs.jobs = [job("06:00", set_at=time.time()), job("08:00", days=())]
        jobs.settle()
        jobs.passes("2026-03-02 09:00", "2026-03-03 06:00")
    assert jobs.slots == ["digest C1 2026-03-03 06:00"]


def test_a_slot_that_could_not_be_stored_is_tried_again(clock):
    with ScheduledJobs(clock, job("09:00")).running() as jobs:
        jobs.broken = 1
        jobs.passes("2026-03-02 09:00", "2026-03-02 09:01")
    assert (jobs.broken, jobs.slots) == (0, ["digest C1 2026-03-02 09:00"])


def test_an_hour_before_half_past_midnight_is_the_day_before():
    times = Times(days=("mon", "wed"), at=dt.time(0, 30)).shifted(dt.timedelta(hours=-1))
    assert times == Times(days=("sun", "tue"), at=dt.time(23, 30))


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        (" europe/lisbon", "Europe/Lisbon"),
        ("New York", "America/New_York"),
        ("utc", "UTC"),
        *((wrong, None) for wrong in ("GMT+2", "../../etc/passwd", "Mars", "")),
    ],
)
def test_a_zone_is_known_as_people_type_it_and_never_guessed(typed, zone):
    assert getattr(zone_named(typed), "key", None) == zone
