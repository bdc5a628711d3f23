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
def test_a_ship_that_waits_for_jira_says_so_once_and_starts_by_itself(slack, connect, jira):
    connect()
    jira.fail("issue", 503, times=999)
    slack.ana.command(slack.channel, "/ship TASK-7")
    assert "Jira" in slack.told(slack.ana, "I will start your /ship when that has passed").words
    tries = len(jira.sent("issue"))
    slack.wait(lambda: len(jira.sent("issue")) > tries)
    jira.recover()
    slack.wait(lambda: [one for one in slack.workspace.messages(slack.channel) if "SHIP-001" in one.words])
    assert len(slack.ana.ephemerals) == 1


def test_a_slow_command_that_finishes_leaves_no_notice(slack, bot, settings):
    slack.workspace.api.pace = Pace(latency=1.7)
    assert slack.ana.command(slack.channel, "/countersign digest") is None
    slack.workspace.api.pace = Pace()
    with closing(Database(settings.bot_database)) as database:
        slack.wait(lambda: [one.due for one in notices(database)] == [None])
    slack.told(slack.ana, "It will be in this channel")


@pytest.mark.long
def test_a_crash_after_the_acknowledgement_is_told_to_the_sender(slack, process, settings):
    process.restart(SCRIPT, "serve")
    slack.workspace.api.pace = Pace(latency=5)
    assert slack.ana.command(slack.channel, "/countersign digest") is None
    with closing(Database(settings.bot_database)) as database:
        slack.wait(lambda: notices(database))
        process.kill()
        slack.workspace.api.pace = Pace()
        Inbox(database).hasten()
    process.restart()
    (told,) = slack.wait(lambda: slack.ana.dms)
    assert "may not have finished what you sent in #product" in told.words
    assert "send it again: /countersign digest" in told.words
