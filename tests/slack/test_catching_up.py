"""What people did while Slack could not reach the bot is handled afterwards, once, and nothing older is."""

import datetime as dt
import logging

import pytest
import time_machine
from sqlalchemy import delete, select

from bot.local import Pace
from bot.slack import missed_events
from bot.store.backup import back_up
from bot.store.tables import InboxRow, RunRow
from bot.store.tables.outside import CatchUpRow, CursorRow
from tests.support import repos
from tests.support.ship.jobs import PYTHON, configured, ship


@pytest.fixture
def back(slack, start, database, caplog):
    """Starts the bot once Slack has given up on its events, and waits until it has caught up."""
    caplog.set_level(logging.INFO, "bot")

    def is_idle():
        with database.read() as session:
            return not session.scalar(select(InboxRow.key).where(InboxRow.due > 0))

    def back(**changes):
        start.stop()
        slack.workspace.lose_events()
        caplog.clear()
        start(**changes)
        slack.wait(lambda: "Caught up" in caplog.text and is_idle())

    return back


def empty(slack, **how):
    """An upload that gets one answer, and takes no model."""
    return slack.drop(b"", "call.vtt", **how)


def answers(*threads):
    return [thread.words.count("I can't read") for thread in threads]


@pytest.mark.parametrize("http", [False, True])
def test_uploads_and_mentions_are_answered_once_in_channels_and_in_threads(slack, start, back, http):
    ana, channel = slack.ana, slack.channel
    private = slack.workspace.add_channel("leads", private=True, members=[ana])
    older = ana.say(channel, "Transcripts go here")
    back(http=http)
    ana.say(channel, "@Countersign help")
    slack.wait(lambda: ana.ephemerals)
    start.stop()

    meeting = slack.drop()
    others = empty(slack, thread=older.ts), empty(slack, channel=private)
    slack.bo.say(channel, "@Countersign help", older.ts)
    slack.bo.say(channel, "Lunch, anyone?")
    back(http=http)
    meeting.finished()
    back(http=http)
    assert (answers(*others), meeting.headings) == ([1, 1], ["Requirements", "Checks"])
    assert (len(ana.ephemerals), [one.thread for one in slack.bo.ephemerals]) == (1, [older.ts])


@pytest.mark.long
def test_a_socket_that_comes_back_catches_up(slack, back):
    back()
    slack.workspace.drop_sockets()
    upload = empty(slack)
    slack.workspace.lose_events()
    slack.workspace.recover()
    upload.says("empty")


def test_the_end_of_an_outage_catches_up_with_no_new_connection(slack, start, back):
    back(http=True)
    slack.workspace.take_api_down()
    stored = empty(slack)
    slack.wait(lambda: any(call.outcome == "503" for call in slack.calls("auth.test")))
    slack.workspace.deliver_to(None)
    lost = empty(slack)
    slack.workspace.lose_events()
    slack.workspace.recover()
    slack.wait(lambda: answers(stored, lost) == [1, 1], 20)


def test_nothing_is_read_from_before_the_first_start_or_an_upgrade(slack, start, back, database):
    before = empty(slack)
    slack.ana.say(slack.channel, "@Countersign help")
    back()
    slack.bo.say(slack.channel, "@Countersign help")
    slack.wait(lambda: slack.bo.ephemerals)
    start.stop()
    with database.write() as session:  # As an earlier release leaves it, a month after the mention.
        for table in (CursorRow, CatchUpRow, InboxRow):
            session.execute(delete(table))
    back()
    back()
    assert (answers(before), slack.ana.ephemerals, len(slack.bo.ephemerals)) == ([0], [], 1)


def test_a_missed_invitation_is_greeted_and_nothing_from_before_it_is_read(slack, start, back):
    room = slack.workspace.add_channel("new", members=[slack.ana], bot=False)
    back()
    start.stop()
    before = empty(slack, channel=room)
    slack.ana.invite_bot(room)
    after = empty(slack, channel=room)
    back()
    back()
    greetings = [one for one in slack.workspace.messages(room) if one.user == slack.workspace.bot_user]
    assert (answers(before, after), len(greetings)) == ([0, 1], 1)


@pytest.mark.parametrize("running", [True, False])
def test_nothing_is_read_from_a_time_when_the_bot_had_been_removed(slack, start, back, running):
    back()
    if not running:
        start.stop()
    slack.ana.remove_bot(slack.channel)
    without = empty(slack)
    slack.ana.invite_bot(slack.channel)
    if running:
        slack.wait(lambda: not slack.workspace.unacknowledged)
        for notice in slack.workspace.team.notices:  # A workspace can hide who joins.
            slack.workspace.team.notices.drop(notice.id)
        start.stop()
    after = empty(slack)
    back()
    assert answers(without, after) == [0, 1]


def test_after_six_weeks_off_nothing_is_lost_and_nothing_is_answered_again(slack, start, back):
    back(http=True)
    slack.bo.say(slack.channel, "@Countersign help")
    slack.wait(lambda: slack.bo.ephemerals)
    start.stop()
    upload = empty(slack)
    with time_machine.travel(dt.datetime.now(dt.UTC) + dt.timedelta(weeks=6)):
        back()
        start.stop()
    assert (answers(upload), len(slack.bo.ephemerals)) == ([1], 1)


@pytest.mark.sqlite
def test_after_a_restore_only_what_came_after_the_bots_last_message_is_read(slack, start, back, settings):
    back()
    back_up(settings.bot_database, backup := settings.home / "backup.db")
    answered = empty(slack)
    answered.says("empty")
    start.stop()
    missed_upload = empty(slack)
    (home := settings.home / "restored").mkdir()
    backup.rename(home / "bot.db")
    back(home=home)
    missed_upload.says("empty")
    back(home=home)
    later = empty(slack)
    later.says("empty")
    assert answers(answered, missed_upload, later) == [1, 1, 1]


def chatter(slack, messages):
    for number in range(messages):
        slack.bo.say(slack.channel, f"Message {number}")


@pytest.mark.long
def test_replies_under_an_old_ship_are_heard_in_order_and_once(slack, start, back, ship_model, tmp_path):
    config = configured(slack, {"path": repos.make_repo(tmp_path / "calc", PYTHON.files)})
    ship_model.will("clarifier", {"understood": "Doubling.", "question": "Whole numbers only?"})
    back(config=config)
    thread = ship(slack)
    thread.says("Whole numbers only?")
    start.stop()
    chatter(slack, missed_events.OLDER + 1)
    with time_machine.travel(dt.datetime.now(dt.UTC) + dt.timedelta(hours=1)):
        back(config=config)
        start.stop()
        slack.ana.upload(slack.channel, "shot.png", b"\x89PNG", "Any, says @Bo Lind", thread.ts)
        slack.bo.say(slack.channel, "@Countersign keep it short", thread.ts)
        back(config=config)
        thread.says("PLAN-001")
        back(config=config)
        start.stop()
    assert "Any, says @Bo Lind" in ship_model.requests["planner"][0].user
    assert ["can't open attachments" in one.words for one in slack.ana.ephemerals].count(True) == 1
    assert ["The agents will see that" in one.words for one in slack.bo.ephemerals] == [True]


def test_a_file_deleted_meanwhile_is_forgotten_but_not_one_that_is_out_of_sight(slack, start, back, database):
    room = slack.workspace.add_channel("other", members=[slack.ana])
    back()
    deleted, unseen = slack.meeting(), slack.meeting(channel=room)
    start.stop()
    slack.ana.delete_file(deleted.upload)
    slack.ana.remove_bot(room)
    back()
    with database.read() as session:
        states = dict(session.execute(select(RunRow.thread, RunRow.state)).all())
    assert (states[deleted.ts], states[unseen.ts]) == ("forgotten", "active")


def test_an_old_project_costs_few_calls_and_its_old_files_take_turns(slack, start, back, database):
    uploads = [slack.ana.upload(slack.channel, f"{n}.png", b"-") for n in range(70)]
    for upload in uploads:
        slack.bo.say(slack.channel, "Thanks", upload.ts)
    chatter(slack, 2 * missed_events.OLDER)
    with database.write() as session:
        how = {
            "started_by": slack.ana.id,
            "held": dt.date(2026, 3, 4),
            "state": "cancelled",
            "undrawn": False,
        }
        session.add_all(RunRow(channel=one.channel, thread=one.ts, file=one.file, **how) for one in uploads)
    slack.workspace.api.pace = Pace(tiers=True)
    back()
    reads = [len(slack.calls(m)) for m in ("conversations.history", "conversations.replies", "files.info")]
    assert reads == [3, 0, 50]
    back()
    assert {call.params["file"] for call in slack.calls("files.info")} == {one.file for one in uploads}
    assert {call.outcome for call in slack.workspace.calls} == {"ok"}


def test_a_rate_limit_or_a_failing_channel_only_delays_it(slack, start, back):
    room = slack.workspace.add_channel("other", members=[slack.ana])
    back()
    start.stop()
    uploads = empty(slack), empty(slack, channel=room)
    slack.workspace.fail("conversations.history", 500)
    slack.workspace.fail("conversations.history", 429, retry_after=0.3)
    back()
    assert answers(*uploads) == [1, 1]
