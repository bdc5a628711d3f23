"""A reply that the bot also sends to the channel is posted once, and starts nothing."""

import logging
from dataclasses import replace

import pytest
from sqlalchemy import select

from agents.records import short_hash
from bot.engine.ledger import Ledger
from bot.slack import blocks as b
from bot.slack.api import Api
from bot.store.tables import InboxRow


@pytest.fixture
def broadcast(slack, database):
    def broadcast(thread, text="Recap"):
        api, message = Api(slack.workspace.bot_token, slack.server.api_url), b.notice(text)
        request = api.posting(text, slack.channel.id, thread, replace(message, broadcast=True))
        return Ledger(database).create(request).receipt

    return broadcast


def test_broadcasting_does_not_change_the_stored_hash():
    message = b.notice("Recap")
    assert message.hash == replace(message, broadcast=True).hash == short_hash(["Recap", message.blocks])


def test_a_broadcast_whose_answer_was_lost_is_found_and_not_posted_again(slack, broadcast):
    root = slack.ana.say(slack.channel, "The call")
    slack.workspace.fail("chat.postMessage", "drop_after")
    ts = broadcast(root.ts)
    assert [message.ts for message in slack.workspace.broadcasts(slack.channel)] == [ts]
    assert len(slack.calls("chat.postMessage")) == 1


def test_the_bot_ignores_its_own_broadcasts_and_catches_up_on_a_persons_once(
    slack, start, broadcast, database, caplog
):
    caplog.set_level(logging.INFO, "bot")
    start()
    slack.wait(lambda: "Caught up" in caplog.text)
    # Said before the start, its event would stay unacknowledged until Slack's retry a minute later.
    root = slack.ana.say(slack.channel, "The call")
    ours = [broadcast(root.ts, f"Ask <@{slack.workspace.bot_user}>")]
    slack.wait(lambda: not slack.workspace.unacknowledged)
    start.stop()
    ours.append(broadcast(root.ts))
    slack.bo.say(slack.channel, "@Countersign help", root.ts, broadcast=True)
    slack.workspace.lose_events()
    caplog.clear()
    start()
    slack.wait(lambda: "Caught up" in caplog.text and slack.bo.ephemerals)
    assert len(slack.bo.ephemerals) == 1
    with database.read() as session:
        assert [key for key in session.scalars(select(InboxRow.key)) if key.endswith(tuple(ours))] == []
