"""Whoever's request waits for a service, or is cut short by a crash, is told so."""

from contextlib import closing

import pytest
from sqlalchemy import select

from bot.local import Pace
from bot.store.database import Database
from bot.store.inbox import Inbox
from bot.store.tables import InboxRow
from tests.support.command import SCRIPT


def notices(database):
    with database.read() as session:
        return session.scalars(select(InboxRow).where(InboxRow.key.startswith("unfinished"))).all()


@pytest.mark.long
def test_a_ship_that_waits_for_jira_says_so_once_and_starts_by_itself(office, connect, jira):
    connect()
    jira.fail("issue", 503, times=999)
    office.ana.command(office.channel, "/ship TASK-7")
    assert "Jira" in office.told(office.ana, "I will start your /ship when that has passed").words
    tries = len(jira.sent("issue"))
    office.wait(lambda: len(jira.sent("issue")) > tries)
    jira.recover()
    office.wait(lambda: [one for one in office.workspace.messages(office.channel) if "SHIP-001" in one.words])
    assert len(office.ana.ephemerals) == 1


def test_a_slow_command_that_finishes_leaves_no_notice(office, bot, settings):
    office.workspace.api.pace = Pace(latency=1.7)
    assert office.ana.command(office.channel, "/countersign digest") is None
    office.workspace.api.pace = Pace()
    with closing(Database(settings.bot_database)) as database:
        office.wait(lambda: [one.due for one in notices(database)] == [None])
    office.told(office.ana, "It will be in this channel")


@pytest.mark.long
def test_a_crash_after_the_acknowledgement_is_told_to_the_sender(office, process, settings):
    process.restart(SCRIPT, "serve")
    office.workspace.api.pace = Pace(latency=5)
    assert office.ana.command(office.channel, "/countersign digest") is None
    with closing(Database(settings.bot_database)) as database:
        office.wait(lambda: notices(database))
        process.kill()
        office.workspace.api.pace = Pace()
        Inbox(database).hasten()
    process.restart()
    (told,) = office.wait(lambda: office.ana.dms)
    assert "may not have finished what you sent in #product" in told.words
    assert "send it again: /countersign digest" in told.words
