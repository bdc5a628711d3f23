"""The bot and one person: direct messages, mentions, Home, and the person's own clock."""

import datetime as dt

import pytest
import time_machine
from slack_sdk.errors import SlackApiError

from bot.local import Impossible
from tests.support.bolt_app import CARDS, actions, button, field, modal, option, plain, section


def refusal(method, **arguments):
    with pytest.raises(SlackApiError) as caught:
        method(**arguments)
    return caught.value.response["error"]


def test_a_dm_takes_the_bots_posts_and_its_readers_clicks(workspace, bolt_app, client, ana, ben):
    dm = client.conversations_open(users=ana.id)["channel"]["id"]
    assert dm.startswith("D") and client.conversations_open(users=[ana.id])["already_open"]
    ts = client.chat_postMessage(channel=dm, text="Cards", blocks=CARDS)["ts"]
    later = client.chat_postMessage(channel=ana.id, text="Later")["ts"]
    assert ([m.ts for m in ana.dms], ben.dms) == ([ts, later], [])
    ana.click(ana.dms[0], "Approve")
    ana.choose(ana.dms[0], "New")
    assert "approved by @Ana" in ana.dms[0].words and ana.ephemerals[0].words == "Heard sort"
    client.chat_delete(channel=dm, ts=later)
    assert [m["ts"] for m in client.conversations_history(channel=dm)["messages"]] == [ts]
    assert dm in client.chat_getPermalink(channel=dm, message_ts=ts)["permalink"]
    assert client.users_conversations(types="public_channel,private_channel")["channels"] == []
    assert client.conversations_info(channel=dm)["channel"]["user"] == ana.id
    assert [one["id"] for one in client.users_conversations(types="im")["channels"]] == [dm]
    workspace.scopes.discard("im:read")
    assert refusal(client.conversations_info, channel=dm) == "missing_scope"
    for attempt in (
        lambda: ben.say(dm, "Hello"),
        lambda: ana.leave(dm),
        lambda: ana.remove_bot(dm),
        lambda: ben.click(ana.dms[0], "Approve"),
    ):
        with pytest.raises(Impossible):
            attempt()

    workspace.deactivate(ana)
    assert workspace.wait(lambda: bolt_app.received("user_change"))[0]["event"]["user"]["deleted"]
    assert refusal(client.conversations_open, users=ana.id) == "user_disabled"
    assert refusal(client.chat_postMessage, channel=dm, text="Hello") == "user_disabled"
    assert refusal(client.conversations_open, users="U0NOBODY") == "user_not_found"


def test_what_is_typed_in_a_dm_is_a_message_event_and_never_a_mention(workspace, ana):
    asked = ana.say(ana.dm, "@Countersign what is mine?")
    ana.say(ana.dm, "And Ben's?", asked.ts)
    events = [(one["type"], one["channel_type"], one.get("thread_ts")) for one in workspace.unacknowledged]
    assert events == [("message", "im", None), ("message", "im", asked.ts)]
    assert [one.ts for one in ana.dms] == [asked.ts]


def test_a_date_that_is_picked_in_a_dm_reaches_the_bot(bolt_app, client, ana):
    dm = client.chat_postMessage(channel=ana.id, text="Cards", blocks=CARDS)["channel"]
    assert ana.pick_date(ana.dms[0], "2026-03-09", near="Held on") is None
    [body] = bolt_app.received("block_actions")
    assert (body["channel"]["id"], body["actions"][0]["selected_date"]) == (dm, "2026-03-09")


def test_typed_names_become_mentions_and_the_bots_raises_an_event_of_its_own(workspace, channel, ana, ben):
    maria = workspace.add_user("Ben Maria")
    root = ana.say(channel, "@Ben Maria, @ben. <@Nobody> a@Ben.example `@Ben` @Benny")
    assert root.text == f"<@{maria.id}>, <@{ben.id}>. &lt;@Nobody&gt; a@Ben.example `@Ben` @Benny"
    asked = ana.say(channel, "@Countersign why?", root.ts)
    ana.say(workspace.add_channel("elsewhere", members=[ana], bot=False), "@Countersign why?")
    _, message, mention = workspace.unacknowledged
    assert (message["type"], mention["type"]) == ("message", "app_mention")
    assert (mention["ts"], mention["thread_ts"], mention["text"]) == (asked.ts, root.ts, "<@U0BOT> why?")


def test_a_click_on_home_carries_only_the_view_and_opens_a_schedule(workspace, bolt_app, client, ana):
    rows = [section(name, accessory=button("Open", "edit", name, url="https://a.example/")) for name in "AB"]
    client.views_publish(user_id=ana.id, view={"type": "home", "blocks": rows})
    ana.click(ana.home, "Open", near="B")
    [click] = bolt_app.received("block_actions")
    assert (click["view"]["type"], click["actions"][0]["value"]) == ("home", "B")
    assert not click.keys() & {"response_url", "message", "channel"}
    assert ana.home.links == ["https://a.example/"] * 2

    days = {"options": [option(day) for day in ("Mon", "Tue", "Wed")], "initial_options": [option("Mon")]}
    menu = {"type": "multi_static_select", "max_selected_items": 2, **days}
    schedule = modal(
        field("Statement", {"type": "plain_text_input"}, optional=True),
        field("At", {"type": "timepicker", "initial_time": "09:30", "timezone": "Europe/Lisbon"}),
        field("Days", {"type": "checkboxes", **days}),
        field("Digest", menu),
        submit=plain("Save"),
        callback_id="edit",
    )
    client.views_update(view_id=ana.modal.pane.id, view=schedule)
    assert ana.modal.fields == {"Statement": None, "At": "09:30", "Days": ["mon"], "Digest": ["mon"]}
    assert ana.submit({"Digest": ["Mon", "Tue", "Wed"]}) == {"Digest": "Choose at most 2."}
    assert ana.submit({"At": dt.time(8), "Days": ["Tue", "Wed"]}) == {}
    values = bolt_app.received("view_submission")[0]["view"]["state"]["values"]
    assert values["at"]["value"]["selected_time"] == "08:00"
    assert values["days"]["value"]["selected_options"] == [option("Tue"), option("Wed")]
    assert values["digest"]["value"]["selected_options"] == [option("Mon")]
    for blocks in (
        [section("x")] * 101,
        [actions({"type": "timepicker", "initial_time": "9:30"})],
    ):
        home = {"type": "home", "blocks": blocks}
        assert refusal(client.views_publish, user_id=ana.id, view=home) == "invalid_arguments"


def test_offsets_and_timestamps_follow_a_jumping_clock_and_waiting_does_not(workspace, client, channel):
    rui = workspace.add_user("Rui", tz="Europe/Lisbon")
    winter = dt.datetime(dt.datetime.now(dt.UTC).year + 2, 1, 15, tzinfo=dt.UTC)
    with time_machine.travel(winter, tick=False) as clock:
        first, second = rui.say(channel, "One"), rui.say(channel, "Two")
        assert client.users_info(user=rui.id)["user"]["tz_offset"] == 0
        days = iter([None, None, True])
        workspace.wait(lambda: clock.shift(dt.timedelta(days=60)) or next(days))
        summer = client.users_info(user=rui.id)["user"]
        assert (summer["tz"], summer["tz_offset"]) == ("Europe/Lisbon", 3600)
        third = rui.say(channel, "Three")
    assert first.ts < second.ts < third.ts < rui.say(channel, "Back").ts
    assert (float(third.ts) - winter.timestamp()) // 86400 == 180
