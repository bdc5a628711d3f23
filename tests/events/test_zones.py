"""Zones such as EST, which the zone database has without their summer time."""

import datetime as dt
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from bot.events import zones
from bot.slack.forms import Invalid
from bot.slack.time_fields import zone_in
from bot.store.database import Database
from bot.store.tables import ScheduleRow, StandupRow
from tests.support.clock import quick


@pytest.mark.parametrize(
    ("typed", "in_july"),
    [
        ("EST", -4),
        ("edt", -4),
        ("Pacific Standard Time", -7),
        ("PST", -7),
        ("CET", 2),
        ("WEST", 1),
        ("UTC", 0),
        ("Etc/UTC", 0),
        ("Phoenix", -7),
    ],
)
def test_a_typed_zone_has_its_summer_time(typed, in_july):
    zone = ZoneInfo(zone_in({"zone": typed}))
    assert dt.datetime(2026, 7, 1, tzinfo=zone).utcoffset() == dt.timedelta(hours=in_july)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("MST", "America/Denver or America/Phoenix"),
        ("gmt", "UTC or Europe/London"),
        ("Etc/GMT", "UTC or Europe/London"),
        ("San Juan", "America/Puerto_Rico or"),
        ("Etc/GMT+5", "Name a city"),
        ("GMT+2", "Name a city"),
        ("UTC -05:00", "Name a city"),
    ],
)
def test_a_zone_that_could_give_a_wrong_hour_is_refused(typed, why):
    with pytest.raises(Invalid, match=why):
        zone_in({"zone": typed})


@pytest.mark.parametrize(
    ("stored", "people", "meant"),
    [
        ("EST", ["Europe/Lisbon"], "America/New_York"),
        ("EST", ["America/Panama", "America/Panama", "America/Toronto"], "America/Panama"),
        ("MST", ["America/Phoenix", "America/New_York"], "America/Phoenix"),
        ("MST", [], "America/Denver"),
        ("GMT", ["Europe/Dublin"], "Europe/Dublin"),
        ("GMT", ["Asia/Tokyo"], "UTC"),
        ("Etc/GMT+5", ["Asia/Karachi"], "Asia/Karachi"),
        ("Etc/GMT+5", ["America/New_York"], "America/New_York"),
        ("Etc/GMT+5", ["Asia/Tokyo"], "Etc/GMT+5"),
    ],
)
def test_a_stored_zone_means_the_place_where_its_people_are(stored, people, meant):
    assert zones.meant_by(stored, map(ZoneInfo, people)) == meant


def test_zones_that_were_stored_are_corrected_once_and_the_digest_is_on_time(clock, slack, start, settings):
    channel, workspace = slack.channel, slack.workspace
    workspace.add_user("Cleo Park", tz="America/Phoenix").join(channel)
    clock.to("2026-07-06 08:30", "America/New_York")
    start(config=quick(), anthropic_api_key=None)
    slack.drop().finished()
    start.stop()
    with closing(Database(settings.bot_database)) as database, database.write() as session:
        session.merge(ScheduleRow(channel=channel.id, body={"zone": "EST"}))
        session.add(StandupRow(channel=channel.id, body={"zone": "MST"}))

    def posted(words):
        return [message for message in workspace.messages(channel) if words in message.words]

    start(config=quick(), anthropic_api_key=None)
    slack.wait(lambda: posted("now goes by America/New_York") and posted("now goes by America/Phoenix"))
    assert posted("Daily digest") == []
    clock.to("2026-07-06 09:00", "America/New_York")
    slack.wait(lambda: posted("Daily digest"), 20)
    slack.ana.command(channel, "/standup status")
    slack.told(slack.ana, "America/Phoenix time")
    assert len(posted("ignores summer time")) == 2
