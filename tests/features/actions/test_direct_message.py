"""The owner's message in Slack: who gets it and when, and what its buttons do."""

import datetime as dt
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.store.database import Database
from bot.store.tables import RecipientRow, RunRow
from tests.support.meeting import MIGRATION, SPEECH, vtt, weighed
from tests.support.settings import connected
from tests.support.slack.driver import in_order


@pytest.fixture
def at_once(start):
    start(countersign_owner_messages="at-once")


@pytest.fixture
def settled(slack, settings):
    """Waits until this many owners are known, and all that is due has been posted."""

    def settled(owners=1):
        def is_settled():
            with database.read() as session:
                dues = session.scalars(select(RecipientRow.due)).all()
                undrawn = session.scalar(select(RunRow.id).filter_by(undrawn=True))
            now = dt.datetime.now(dt.UTC).timestamp()
            return len(dues) == owners and not undrawn and not any(due and due <= now for due in dues)

        with closing(Database(settings.bot_database)) as database:
            slack.wait(is_settled)

    return settled


def dm(slack, person, words=MIGRATION):
    """Wait until their one message has these words."""
    __tracebackhide__ = True
    slack.wait(lambda: any(words in message.words for message in person.dms))
    (message,) = person.dms
    return message


def hold(slack, script, *names):
    """Upload a meeting in which each of these people takes an action."""
    script.minutes["actions"] = [
        weighed(f"{MIGRATION}{' Really.' * n}", len(SPEECH) + n + 1, owner=name, due="")
        for n, name in enumerate(names)
    ]
    return slack.drop(vtt([*SPEECH, *((name, "I will write the migration.") for name in names)]))


def test_an_owner_accepts_dates_and_finishes_their_action_in_one_message(slack, at_once):
    thread, bo = slack.drop(), slack.bo
    message = dm(slack, bo)
    in_order(
        message.words, "Accept 1 action from", MIGRATION, "I will write the", "Accept", "Not mine", "Done"
    )
    assert thread.recap.ts.replace(".", "") in str(message.blocks) and "Make ticket" not in message.words
    bo.click(message, "Accept")
    thread.says("Accepted by @Bo Lind")
    bo.pick_date(dm(slack, bo, "👍 Accepted.\n"), dt.date(2031, 5, 6))
    bo.click(dm(slack, bo, "6 May"), "Done")
    bo.click(dm(slack, bo, "You have no open actions"), "Undo")
    dm(slack, bo, "You have 1 open action")
    assert (slack.ana.dms, bo.ephemerals) == ([], [])


def test_a_guest_hands_their_action_on_but_only_to_a_person_in_the_channel(slack, script, at_once):
    thread, gil, outsider = (
        hold(slack, script, "Gil Guest"),
        slack.guest,
        slack.workspace.add_user("Olu Outside"),
    )
    gil.click(dm(slack, gil), "Not mine")
    slack.wait(lambda: gil.modal and "Hand it on to" in gil.modal.words)
    for person, why in ((outsider, "in the meeting's channel"), (gil, "That is you")):
        assert why in gil.submit({"Hand it on to": person})["Hand it on to"]
    assert gil.submit({"Hand it on to": slack.bo}) == {}
    dm(slack, slack.bo, "@Gil Guest handed this on to you.")
    assert MIGRATION not in dm(slack, gil, "Not yours: ACT-001").words
    thread.says("Handed on by @Gil Guest")
    assert outsider.dms == []


def test_an_action_handed_to_someone_who_has_the_message_sends_it_anew_once(slack, script, at_once, settled):
    hold(slack, script, "Bo Lind", "Gil Guest")
    bo, gil, first = slack.bo, slack.guest, dm(slack, slack.bo)
    gil.click(dm(slack, gil), "Not mine")
    slack.wait(lambda: gil.modal and "Hand it on to" in gil.modal.words)
    assert gil.submit({"Hand it on to": bo}) == {}
    slack.wait(lambda: len(bo.dms) == 1 and bo.dms[0].ts != first.ts)
    second = dm(slack, bo, "@Gil Guest handed this on to you.")
    bo.click(second, "Accept", near="Really.")
    dm(slack, bo, "Accept 1 action")
    settled(2)
    assert [one.ts for one in bo.dms] == [second.ts]


def test_make_ticket_drafts_it_in_the_thread_behind_its_gate(slack, script, start, settings, site):
    projects = {"app": {"channels": [slack.channel.id], "jira": "TASK"}}
    start(**dict(connected(settings, projects, site)) | {"countersign_owner_messages": "at-once"})
    thread, bo = hold(slack, script, "Bo Lind", "Gil Guest"), slack.bo
    bo.click(dm(slack, bo), "Accept")
    bo.click(dm(slack, bo, "Make ticket"), "Make ticket")
    thread.says("TKT-001")
    assert "Make ticket" not in dm(slack, bo, "Its ticket is in the thread.").words
    assert not site.issues
    thread.click(slack.ana, "Approve", "Really.")
    slack.guest.click(dm(slack, slack.guest), "Accept")
    assert "Make ticket" not in dm(slack, slack.guest, "👍 Accepted.\n").words


def test_an_approvers_new_date_keeps_the_approval_and_its_ticket_waits(slack, script, start, settings, site):
    projects = {"app": {"channels": [slack.channel.id], "jira": "TASK"}}
    start(**dict(connected(settings, projects, site)) | {"countersign_owner_messages": "at-once"})
    thread, ana, bo = hold(slack, script, "Bo Lind"), slack.ana, slack.bo
    bo.click(dm(slack, bo), "Accept")
    bo.click(dm(slack, bo, "Make ticket"), "Make ticket")
    thread.click(ana, "approve", "TKT-001")
    thread.says("📍 TASK-")
    filed = repr(site.issues)
    ana.click(thread.recap, "Edit", MIGRATION)
    assert ana.submit({"Due": "2031-05-06"}) == {}
    thread.says("✅ @Bo Lind: Write the migration · by Tue 6 May 2031")
    thread.says("Update TASK-")
    assert repr(site.issues) == filed


def test_it_waits_for_working_hours_through_a_restart_and_a_lost_answer(slack, script, clock, start, settled):
    kim = slack.workspace.add_user("Kim Ito", tz="Asia/Tokyo")
    kim.join(slack.channel)
    start(countersign_owner_messages="working-hours")
    hold(slack, script, "Bo Lind", "Kim Ito")
    dm(slack, kim)
    settled(2)
    assert slack.bo.dms == []
    start.stop()
    clock.to("2026-03-02 09:00")
    slack.workspace.fail("chat.postMessage", "drop_after")
    start(countersign_owner_messages="working-hours")
    slack.bo.click(dm(slack, slack.bo), "Accept")
    dm(slack, slack.bo, "Accepted.")
    dm(slack, kim)


def test_whoever_has_left_or_been_deactivated_by_then_gets_nothing(slack, script, clock, start, settled):
    start(countersign_owner_messages="working-hours")
    hold(slack, script, "Ana Ruiz", "Bo Lind", "Gil Guest")
    settled(3)
    slack.bo.leave(slack.channel)
    slack.workspace.deactivate(slack.guest)
    clock.to("2026-03-02 09:00")
    dm(slack, slack.ana)
    settled(3)
    assert (slack.bo.dms, slack.guest.dms) == ([], [])


def test_someone_who_leaves_can_no_longer_act_and_is_shown_nothing_new(slack, at_once):
    thread, bo = slack.drop(), slack.bo
    message = dm(slack, bo)
    bo.leave(slack.channel)
    bo.click(message, "Accept")
    slack.told(bo, "no longer in")
    thread.click(slack.ana, "Approve", "Write the migration")
    assert dm(slack, bo, "no longer in").words == "This was from a channel that you are no longer in."


def test_forgetting_takes_the_meetings_words_out(slack, at_once):
    slack.drop()
    slack.bo.click(dm(slack, slack.bo), "Accept")
    dm(slack, slack.bo, "Accepted.")
    slack.ana.command(slack.channel, "/countersign forget MTG-001")
    message = dm(slack, slack.bo, "forgotten")
    assert "migration" not in str(message.post) and "Exports" not in str(message.post)


def test_it_is_turned_off_and_on_from_the_message_home_and_a_command(slack, script, at_once, settled):
    bo = slack.bo
    bo.command(slack.channel, "/countersign messages sometimes")
    slack.told(bo, "messages on, or")
    bo.command(slack.channel, "/countersign messages off")
    slack.told(bo, "I send you no messages")
    slack.drop()
    settled()
    bo.open_home()
    slack.wait(lambda: bo.home and MIGRATION in bo.home.words)
    bo.click(bo.home, "Turn on")
    slack.wait(lambda: "I message you" in bo.home.words)
    assert bo.dms == []
    hold(slack, script, "Bo Lind")
    bo.click(dm(slack, bo), "Turn off these messages")
    told = slack.wait(lambda: next((m for m in bo.ephemerals if m.channel == bo.dms[0].channel), None))
    bo.click(told, "Turn on")
    slack.told(bo, "I message you")


def test_the_messages_own_switch_shows_how_it_stands(slack, at_once):
    bo = slack.bo
    slack.drop()
    bo.click(dm(slack, bo), "Turn off these messages")
    bo.click(dm(slack, bo, "Turn on these messages"), "Turn on these messages")
    dm(slack, bo, "Turn off these messages")
    bo.command(slack.channel, "/countersign messages off")
    dm(slack, bo, "Turn on these messages")


def test_home_offers_the_same_and_keeps_the_message_in_step(slack, at_once):
    bo = slack.bo
    slack.drop()
    dm(slack, bo)
    bo.open_home()
    slack.wait(lambda: bo.home and "Your actions (1)" in bo.home.words)
    bo.click(bo.home, "Accept")
    dm(slack, bo, "Accepted.")
    slack.wait(lambda: "You have accepted ACT-001" in bo.home.words)
    bo.click(bo.home, "Not mine")
    slack.wait(lambda: bo.modal and "Hand it on to" in bo.modal.words)
    assert bo.submit() == {}
    slack.wait(lambda: "No open action has you" in bo.home.words)
    dm(slack, bo, "Not yours")
