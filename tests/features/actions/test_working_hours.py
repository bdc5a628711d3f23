"""When someone is at work."""

import datetime as dt

import pytest

from bot.events.timetable import Times
from bot.features.actions.working_hours import is_at_work
from bot.features.standups import people
from bot.features.standups.routine import Routine


def at_work(engine, moment):
    with engine.database.read() as session:
        return is_at_work(session, "bo", dt.datetime.fromisoformat(f"2026-03-{moment}"))


@pytest.mark.parametrize(
    ("moment", "expected"),
    [("02 08:59", False), ("02 09:00", True), ("06 17:59", True), ("06 18:00", False), ("07 12:00", False)],
)
def test_the_usual_hours_are_weekdays_from_nine_to_six(engine, moment, expected):
    assert at_work(engine, moment) is expected


def test_a_stand_up_tells_of_another_working_week_and_of_days_away(engine):
    week = Times(days=("sun", "mon", "tue", "wed", "thu"), at=dt.time(11))
    Routine(zone="UTC", cutoff=week).save(engine, "C1")
    bo = people.join(engine, "C1", "bo", "Bo", "UTC")
    people.set_away(engine, bo, back_on=dt.date(2026, 3, 4), away_from=dt.date(2026, 3, 2))
    assert [day for day in range(1, 8) if at_work(engine, f"{day:02} 10:00")] == [1, 4, 5]
