"""The reminder in Slack. The bot looks for reminders when it starts, so each look here is a restart."""

import datetime as dt

import pytest
from sqlalchemy import select

from agents.records import Person
from agents.records.minutes import Action
from bot.features.actions.slack.reminder_message import MAX_ACTIONS
from bot.store.tables import OptOutRow, ReminderRow
from tests.support.history import History
from tests.support.slack.driver import in_order


@pytest.fixture
def promise(slack, database, clock):
    """Puts actions on record, from a meeting of Wednesday 4 March. They come up on the 11th."""

    def promise(person, *texts, channel=slack.channel, title="Export sync"):
        past = History(database, channel.id, slack.ana.id)
        meeting = past.meeting(title)
        for text in texts:
            past.add(meeting, Action(text=text, owner=Person(name="X", user=person.id)), "minutes")
        return meeting

    return promise


@pytest.fixture
def look_at(slack, start, clock, database):
    def look_at(moment):
        start.stop()
        clock.to(moment)
        start(countersign_owner_messages="working-hours")

    return look_at


def reminder(slack, person, words):
    __tracebackhide__ = True
    return slack.wait(lambda: person.dms and words in person.dms[-1].words and person.dms[-1], 20)


def reminded(database):
    with database.read() as session:
        return sorted(set(session.scalars(select(ReminderRow.user))))


def test_one_message_has_done_and_a_date_for_each_action(slack, promise, look_at):
    bo = slack.bo
    promise(bo, "Write the migration.")
    promise(bo, "Order the <!channel> cake.", channel=slack.workspace.add_channel("party", members=[bo]))
    slack.workspace.fail("chat.postMessage", "drop_after")
    look_at("2026-03-11 09:30")
    message = reminder(slack, bo, "2 actions of yours are still open")
    in_order(message.words, "From Export sync", "Order the <!channel> cake.", "Write the migration.")
    assert (message.buttons, message.pings) == (["Done", "Done", "Turn off these messages"], [])
    bo.pick_date(message, dt.date(2026, 3, 20), near="cake")
    bo.click(reminder(slack, bo, "due Fri 20 Mar"), "Done", near="migration")
    assert "Undo" in reminder(slack, bo, "1 action of yours is still open").buttons
    promise(slack.ana, "Book the room.")
    look_at("2026-03-13 09:30")
    reminder(slack, slack.ana, "Book the room.")
    assert len(bo.dms) == 1


def test_it_goes_only_to_those_who_are_at_work_want_it_and_are_in_the_channel(
    slack, promise, look_at, database
):
    asleep, gone = slack.workspace.add_user("Cy", tz="America/Los_Angeles"), slack.workspace.add_user("Di")
    asleep.join(slack.channel)
    with database.write() as session:
        session.add(OptOutRow(user=slack.ana.id))
    for person in (asleep, gone, slack.ana, slack.bo):
        promise(person, "Write the migration.")
    look_at("2026-03-11 09:30")
    reminder(slack, slack.bo, "still open")  # He is the last to be looked at.
    assert reminded(database) == [slack.bo.id]
    look_at("2026-03-11 17:30")
    reminder(slack, asleep, "still open")
    assert [len(person.dms) for person in (asleep, gone, slack.ana, slack.bo)] == [1, 0, 0, 1]


def test_its_words_go_when_their_meeting_is_forgotten_or_it_expires(slack, promise, look_at, database):
    bo, secret = slack.bo, promise(slack.bo, "Count the airships.", title="Takeover")
    promise(bo, "Write the migration.")
    look_at("2026-03-11 09:30")
    reminder(slack, bo, "airships")
    slack.ana.command(slack.channel, f"/countersign forget {secret}")
    slack.told(slack.ana, "1 approved record stays")
    words = reminder(slack, bo, "1 action of yours").words
    assert ("airships" in words, "Takeover" in words, "migration" in words) == (False, False, True)
    look_at("2026-06-01 09:30")
    reminder(slack, bo, "nothing left to show")
    slack.wait(lambda: not reminded(database))


def test_a_backlog_is_one_short_message(slack, promise, look_at):
    promise(slack.bo, *(f"Write chapter {n}." for n in range(30)))
    look_at("2026-03-11 09:30")
    message = reminder(slack, slack.bo, "30 actions of yours")
    assert message.buttons.count("Done") == MAX_ACTIONS and f"{30 - MAX_ACTIONS} more" in message.words
