"""Replies that are also sent to their channel."""

import pytest
from slack_sdk.errors import SlackApiError


@pytest.fixture
def root(channel, ana):
    return ana.say(channel, "The call").ts


@pytest.fixture
def listed(client, channel, root):
    """The texts in the channel, and those in the thread."""

    def listed():
        history = client.conversations_history(channel=channel.id)["messages"][::-1]
        replies = client.conversations_replies(channel=channel.id, ts=root)["messages"]
        return [[message["text"] for message in messages[1:]] for messages in (history, replies)]

    return listed


def test_a_broadcast_is_one_message_in_two_places(workspace, client, channel, root, listed):
    client.chat_postMessage(channel=channel.id, thread_ts=root, text="Quiet")
    ts = client.chat_postMessage(channel=channel.id, thread_ts=root, text="Recap", reply_broadcast=True)["ts"]
    assert listed() == [["Recap"], ["Quiet", "Recap"]]
    assert [(m.ts, m.broadcast) for m in workspace.broadcasts(channel)] == [(ts, True)]
    [event] = [one for one in workspace.unacknowledged if one.get("ts") == ts]
    assert (event["subtype"], event["thread_ts"], event["root"]["text"]) == (
        "thread_broadcast",
        root,
        "The call",
    )

    client.chat_update(channel=channel.id, ts=ts, text="Approved")
    assert listed() == [["Approved"], ["Quiet", "Approved"]]
    client.chat_delete(channel=channel.id, ts=ts)
    assert listed() == [[], ["Quiet"]]


def test_only_a_reply_can_be_broadcast(client, channel):
    posted = client.chat_postMessage(channel=channel.id, text="Alone", reply_broadcast=True)
    assert "subtype" not in posted["message"]
    with pytest.raises(SlackApiError, match="cant_broadcast_message"):
        client.api_call(
            "chat.update", json={"channel": channel.id, "ts": posted["ts"], "reply_broadcast": True}
        )


def test_an_update_broadcasts_a_reply_once_and_never_with_new_content(client, channel, root, listed):
    ts = client.chat_postMessage(channel=channel.id, thread_ts=root, text="Quiet")["ts"]
    broadcast = {"channel": channel.id, "ts": ts, "reply_broadcast": True}
    with pytest.raises(SlackApiError, match="no_dual_broadcast_content_update"):
        client.chat_update(text="Loud", **broadcast)
    assert listed() == [[], ["Quiet"]]
    client.api_call("chat.update", json=broadcast)
    assert listed() == [["Quiet"], ["Quiet"]]
    with pytest.raises(SlackApiError, match="cant_broadcast_message"):
        client.api_call("chat.update", json=broadcast)
