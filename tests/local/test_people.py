"""What people do, as a real Bolt app receives it, by either transport."""

import datetime as dt

import pytest

from bot.local import Impossible
from tests.support.bolt_app import BoltApp


@pytest.fixture(params=["on_socket", "on_http"])
def bolt_app(request, workspace, server):
    with getattr(BoltApp(workspace, server), request.param)() as bolt_app:
        yield bolt_app


@pytest.fixture
def cards(workspace, bolt_app, channel, ana):
    upload = ana.upload(channel, "call.vtt", b"WEBVTT")
    return workspace.wait(lambda: workspace.thread(channel, upload.ts))[0]


def test_an_upload_raises_two_events_with_their_own_ids(workspace, bolt_app, channel, ana):
    upload = ana.upload(channel, "call.vtt", b"WEBVTT", comment="R&D <!channel>")
    workspace.wait(lambda: not workspace.unacknowledged)
    [message], [shared] = bolt_app.received("message"), bolt_app.received("file_shared")
    assert message["event_id"] != shared["event_id"]
    assert message["event"]["files"][0]["id"] == shared["event"]["file_id"] == upload.file
    assert message["event"]["text"] == "R&amp;D &lt;!channel&gt;"
    assert (upload.words, upload.pings) == ("R&D <!channel>", [])


def test_a_click_lands_on_the_card_it_is_near_and_an_old_snapshot_stays_old(workspace, bolt_app, cards, ben):
    assert ben.click(cards, "Approve", near="REQ-2") is None
    assert "REQ-2 approved by @Ben" in workspace.thread(cards.channel, cards.thread)[0].words
    ben.click(cards, "approve", near="REQ-1")
    assert bolt_app.received("block_actions")[-1]["message"]["blocks"] == cards.blocks
    assert "approved" not in cards.words
    with pytest.raises(Impossible, match="no button “Approve” near “Held on”"):
        ben.click(cards, "Approve", near="Held on")


def test_pickers_report_what_was_picked_and_the_answer_is_private(bolt_app, cards, ana, ben):
    ana.pick_date(cards, dt.date(2026, 3, 9))
    ana.choose(cards, "New")
    date, sort = (body["actions"][0] for body in bolt_app.received("block_actions"))
    assert (date["selected_date"], sort["selected_option"]["value"]) == ("2026-03-09", "new")
    # A response URL takes a thread only for a public reply.
    assert cards.thread
    assert [(m.words, m.thread) for m in ana.ephemerals] == [("Heard date", None), ("Heard sort", None)]
    assert ben.ephemerals == []


def test_a_form_stays_open_until_the_client_and_the_bot_accept_it(bolt_app, cards, ana, ben):
    ana.click(cards, "Edit")
    assert (ana.modal.fields["Statement"], ben.modal) == ("As drafted", None)
    assert "required" in ana.submit({"Statement": ""})["Statement"]
    assert "at most 40" in ana.submit({"Statement": "x" * 41})["Statement"]
    assert bolt_app.received("view_submission") == []
    assert ana.submit({"Statement": "bad"}) == {"Statement": "Not that."}
    with pytest.raises(Impossible, match="no field"):
        ana.submit({"Colour": "red"})
    ana.click(ana.modal, "More")
    assert "There is more" in ana.modal.words

    assert ana.submit({"Priority": "High", "Owner": ben, "Remember": True}) == {}
    values = {
        k: v["value"] for k, v in bolt_app.received("view_submission")[-1]["view"]["state"]["values"].items()
    }
    assert values["statement"]["value"] == "As drafted"
    assert values["priority"]["selected_option"]["value"] == "high"
    assert (values["owner"]["selected_user"], values["due"]["selected_date"]) == (ben.id, None)
    assert [ticked["value"] for ticked in values["remember"]["selected_options"]] == ["always"]
    assert ana.modal is None


def test_a_command_is_answered_privately_even_where_the_bot_is_not(workspace, bolt_app, ana, ben):
    elsewhere = workspace.add_channel("elsewhere", members=[ana, ben], bot=False)
    ana.command(elsewhere, "/countersign status <now>")
    [answer] = ana.ephemerals
    assert (answer.words, workspace.messages(elsewhere)) == ("You said status <now>\nAgain", [])
    ana.click(answer, "Again")
    assert "message" not in bolt_app.received("block_actions")[0]
    with pytest.raises(Impossible):
        ben.click(answer, "Again")
    assert ana.command(elsewhere, "/nonsense") == "/nonsense is not a valid command."


def test_home_and_shortcuts_reach_the_bot(bolt_app, channel, ana):
    ana.shortcut(ana.say(channel, "hello"), "read_transcript")
    assert bolt_app.received("message_action")[0]["message"]["text"] == "hello"
    assert ana.ephemerals[0].words == "Shortcut taken"
    ana.click(ana.open_home(), "Edit")
    assert ana.modal.title == "Edit"


def test_the_bot_hears_a_channel_only_while_it_is_in_it(workspace, bolt_app, ana, ben):
    room = workspace.add_channel("room", members=[ana], bot=False)
    ana.say(room, "before")
    ana.command(room, "/invite @Countersign")
    ben.say(room, "during")
    ben.leave(room)
    ana.remove_bot(room)
    ana.say(room, "after")
    workspace.wait(lambda: not workspace.unacknowledged)
    assert [body["event"]["text"] for body in bolt_app.received("message")] == ["during"]
    assert {body["event"]["user"] for body in bolt_app.received("member_joined_channel")} == {
        workspace.bot_user,
        ben.id,
    }
    assert [body["event"]["user"] for body in bolt_app.received("member_left_channel")] == [ben.id]
