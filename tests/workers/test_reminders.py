"""Several workers that each find the same reminder owed."""

import datetime as dt
from contextlib import closing

import pytest
from sqlalchemy import select

from agents.records import Person
from agents.records.minutes import Action
from bot.features.digests.schedules import Schedule
from bot.store.database import Database
from bot.store.tables import ReminderRow, ScheduleRow
from tests.support.history import History


@pytest.mark.long
def test_three_workers_send_one_reminder(slack, start_workers, postgres_url):
    bo, yesterday = slack.bo, dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
    no_digests = Schedule.model_validate({"zone": "UTC", "daily": {"days": [], "at": "09:00"}, "alerts": []})
    with closing(Database(postgres_url)) as database:
        past = History(database, slack.channel.id, slack.ana.id)
        action = Action(text="Write the migration.", owner=Person(name="Bo", user=bo.id), due=yesterday)
        past.add(past.meeting(), action, "minutes")
        with database.write() as session:
            session.add(ScheduleRow(channel=slack.channel.id, body=no_digests.model_dump(mode="json")))
        start_workers(3, COUNTERSIGN_OWNER_MESSAGES="at-once")
        bo.click(slack.wait(lambda: bo.dms, 120)[0], "Done")
        slack.wait(lambda: "Nothing here is still open" in bo.dms[0].words)
        with database.read() as session:
            assert (len(bo.dms), len(session.scalars(select(ReminderRow)).all())) == (1, 1)
