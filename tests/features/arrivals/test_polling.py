"""Each mapped meeting arrives once, and a service that stops is reported once."""

import datetime as dt
import time
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from bot.features.arrivals import polling, rooms
from bot.settings import MappedMeeting
from bot.store.backup import back_up
from bot.store.database import Database
from tests.support.standins.meet import Meet
from tests.support.standins.meeting_service import ago
from tests.support.standins.zoom import Zoom

ROOM, OTHER, CODE = "81234567890", "81234567891", "abc-defg-hij"


def said(topic):
    return [("Ana Ruiz", f"{topic} comes first, as {topic} is late."), ("Bo Lind", f"I take {topic}.")]


@pytest.fixture
def zoom(clock):
    with Zoom() as zoom:
        zoom.schedule(ROOM)
        zoom.schedule(OTHER)
        yield zoom


@pytest.fixture
def boot(arriving, zoom, settings):
    """Starts, or restarts, a bot whose `poll()` also handles what it stores."""

    def boot(*mapped, service=zoom):
        variables = {name: getattr(service.connect(settings), name) for name in service.variables}
        bot = arriving(config={"meetings": [{"id": one, "channel": "C1"} for one in mapped]}, **variables)
        polls = polling.polls(bot.engine, bot.inbox)

        def poll(**how):
            for one in polls:
                one()
            bot.handle(**how)
            return bot

        bot.poll = poll
        return bot

    return boot


@pytest.fixture
def later(clock):
    return lambda **length: clock.to(f"{dt.datetime.now(dt.UTC) + dt.timedelta(**length):%F %T}")


@pytest.mark.both_databases
def test_a_meeting_arrives_once_with_its_title_participants_and_the_channels_day(boot, zoom):
    zoom.hold(ROOM, "Billing sync", participants=["Ana Ruiz", "Bo Lind", "Cy Quiet"])
    zoom.hold(OTHER, "Salaries", said=said("Pay"))
    boot(ROOM).poll(zone=ZoneInfo("America/Los_Angeles"))
    before = len(zoom.requests)
    (meeting,) = boot(ROOM).poll().meetings
    assert (meeting["title"], meeting["date"]) == ("Billing sync", "2026-03-01")
    assert meeting["participants"] == ["Ana Ruiz", "Bo Lind", "Cy Quiet"]
    assert not meeting.get("date_assumed")
    assert [one.route for one in zoom.requests[before:]] == ["instances"]


def test_meet_is_polled_too(boot):
    with Meet() as meet:
        meet.hold(CODE, "Design review")
        assert boot(CODE, service=meet).poll().poll().titles == ["Design review"]


def test_the_first_poll_takes_a_day_and_one_after_downtime_takes_all_that_it_missed(boot, zoom, later):
    zoom.hold(ROOM, "Last week", ago(days=7), said("History"))
    zoom.hold(ROOM, "Last night", ago(hours=9), said("Storage"))
    boot(ROOM).poll()
    for topic in ("Billing", "Search"):
        later(days=40)
        zoom.hold(ROOM, topic, said=said(topic))
    assert boot(ROOM).poll().titles == ["Last night", "Billing", "Search"]


def test_a_late_transcript_is_waited_for_and_holds_up_no_other(boot, zoom, later):
    late, bot = zoom.hold(ROOM, "Late", ago(hours=2), ready=False), boot(ROOM)
    zoom.hold(ROOM, "Prompt", said=said("Search"))
    assert bot.poll().titles == ["Prompt"]
    before = len(zoom.requests)
    bot.poll()
    assert len(zoom.requests) == before + 1
    late.finish()
    later(days=4)
    assert (bot.poll().titles, bot.told) == (["Prompt", "Late"], [])


def test_two_meetings_of_a_service_are_two_whatever_was_said(boot, zoom):
    zoom.hold(ROOM, "Morning", ago(hours=3))
    zoom.hold(ROOM, "Noon")
    assert boot(ROOM).poll().titles == ["Morning", "Noon"]


def test_a_forgotten_meeting_stays_away(boot, zoom):
    zoom.hold(ROOM)
    boot(ROOM).poll().forget_latest()
    assert boot(ROOM).poll().titles == []


def test_what_was_held_while_a_room_was_not_mapped_is_never_fetched(boot, zoom, later):
    boot(ROOM).poll()
    boot().poll()
    later(hours=1)
    zoom.hold(ROOM, "Salaries", said=said("Pay"))
    bot = boot(ROOM).poll()
    later(hours=1)
    zoom.hold(ROOM, "Billing sync")
    assert bot.poll().titles == ["Billing sync"]


def test_a_restored_backup_does_not_post_again_what_has_arrived_since(boot, zoom, later, tmp_path):
    back_up(boot(ROOM).poll().engine.database.url, tmp_path / "backup.db")
    later(hours=1)
    zoom.hold(ROOM)
    with closing(Database(f"sqlite:///{tmp_path}/backup.db")) as restored:
        ((_, room),) = rooms.watch(restored, "Zoom", [MappedMeeting(id=ROOM, channel="C1")])
    assert room.since > zoom.meetings[0].start.timestamp()


def test_a_meeting_that_fails_holds_up_no_other_and_is_tried_again(boot, zoom):
    zoom.hold(ROOM, "First", ago(hours=3))
    zoom.hold(ROOM, "Second", said=said("Search"))
    zoom.fail("download", 500)
    bot = boot(ROOM)
    assert bot.poll().titles == ["Second"]
    assert (bot.poll().titles, bot.told) == (["Second", "First"], [])


def test_a_stopped_service_is_reported_once_until_it_has_worked_again(boot, zoom, later):
    zoom.revoke()
    zoom.hold(ROOM)
    bot = boot(ROOM, OTHER).poll().poll()
    (told,) = bot.told
    assert "ZOOM_CLIENT_SECRET" in told.cause
    assert rooms.trouble(bot.engine.database) == "Meetings are not arriving from Zoom."
    later(days=3)
    bot = boot(ROOM, OTHER).poll()
    zoom.restore()
    assert (bot.poll().titles, bot.told, rooms.trouble(bot.engine.database)) == (["Billing sync"], [], None)
    zoom.revoke()
    assert len(bot.poll().told) == 1


def test_an_outage_is_reported_only_once_it_has_lasted(boot, zoom, later):
    bot = boot(ROOM)
    zoom.fail("instances", 503, times=9)
    assert (bot.poll().poll().told, rooms.trouble(bot.engine.database)) == ([], None)
    later(hours=2)
    (told,) = bot.poll().poll().told
    assert "over an hour" in told.cause


def test_a_room_with_no_transcripts_is_mentioned_once_and_a_visit_alone_never(boot, zoom, later):
    bot, start = boot(ROOM).poll(), time.time()
    for hour, people in enumerate((["Ana"], ["Ana", "Bo"], ["Ana", "Bo"])):
        zoom.hold(ROOM, "Sync", dt.datetime.fromtimestamp(start + hour * 3600, dt.UTC), None, people)
    later(days=3)
    alone, first, second = bot.poll().poll().told
    assert not alone.once and first.once and first.once == second.once
