"""Done is dated by the day on which it was pressed, and not by its action's meeting."""

import datetime as dt

import time_machine

from agents.interfaces.lookup import GetRecord
from agents.records import Ref
from bot.features.actions import done
from bot.features.digests import schedules
from bot.queries.memory import ProjectMemory
from tests.support.meeting import MIGRATION


def press(meeting, at):
    seen = Ref(id="ACT-001", hash=meeting.card("ACT-001").row.hash)
    with time_machine.travel(dt.datetime.fromisoformat(f"{at}+00:00")):
        done.mark_done(meeting.service(), meeting.row, seen)
    meeting.drain()


def test_done_has_the_day_of_its_press_in_the_channels_zone(upload):
    meeting = upload()
    meeting.decide(MIGRATION, "approved")
    schedules.set_schedule(meeting.engine, "C1", schedules.Schedule(zone="Asia/Tokyo"))
    press(meeting, "2040-05-01 20:00")
    action, closure = map(ProjectMemory(meeting.engine, "C1").entry, ("ACT-001", "CLS-001"))
    assert (closure.date, action.date) == (dt.date(2040, 5, 2), action.origin.date)
    assert meeting.service().lookup.get_record(GetRecord(id="CLS-001")).record.date == closure.date

    with time_machine.travel(dt.datetime(2040, 5, 3, tzinfo=dt.UTC)):
        done.undo(meeting.service(), meeting.row, "CLS-001")
    press(meeting, "2040-05-09 01:00")
    assert ProjectMemory(meeting.engine, "C1").entry("CLS-001").date == dt.date(2040, 5, 9)
