"""The Web API, through Slack's own client."""

import time

import httpx2
import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.app import manifest
from bot.local import Pace, Workspace, installation, responses, serve
from tests.support.bolt_app import modal, section


def refusal(method, **arguments):
    with pytest.raises(SlackApiError) as caught:
        method(**arguments)
    return caught.value.response


def error(method, **arguments):
    return refusal(method, **arguments)["error"]


def test_the_installed_app_is_the_one_that_the_manifest_describes(client):
    app = manifest()
    assert client.auth_test().headers["x-oauth-scopes"].split(",") == sorted(
        app["oauth_config"]["scopes"]["bot"]
    )
    assert {c["command"]: c["usage_hint"] for c in app["features"]["slash_commands"]} == installation.COMMANDS
    assert {s["callback_id"]: s["name"] for s in app["features"]["shortcuts"]} == installation.SHORTCUTS


def test_a_call_needs_the_right_token_and_scope(workspace, server, client, channel):
    for token, code in [(None, "not_authed"), ("xoxb-no", "invalid_auth")]:
        assert error(WebClient(token, server.api_url).auth_test) == code
    assert error(client.apps_connections_open, app_token=workspace.bot_token) == "not_allowed_token_type"
    assert error(client.api_call, api_method="pins.add") == "unknown_method"
    workspace.scopes.difference_update({"chat:write", "channels:history"})
    assert error(client.chat_postMessage, channel=channel.id, text="x") == "missing_scope"
    assert error(client.conversations_history, channel=channel.id) == "missing_scope"


def test_the_bot_is_kept_out_of_channels_that_it_is_not_in(workspace, client, ana):
    public = workspace.add_channel("public", members=[ana], bot=False)
    private = workspace.add_channel("private", private=True, members=[ana], bot=False)
    assert error(client.chat_postMessage, channel=public.id, text="x") == "not_in_channel"
    assert error(client.conversations_history, channel=public.id) == "not_in_channel"
    assert client.conversations_info(channel=public.id)["channel"]["is_member"] is False
    assert error(client.conversations_info, channel=private.id) == "channel_not_found"
    assert error(client.files_info, file=ana.upload(private, "a.txt", b"a").file) == "file_not_found"
    joined = client.users_conversations(user=ana.id, types="public_channel,private_channel")["channels"]
    assert [one["id"] for one in joined] == [public.id]


def test_the_bot_changes_only_its_own_messages_and_a_refusal_changes_nothing(workspace, client, channel, ana):
    theirs = ana.say(channel, "mine")
    ours = {"channel": channel.id, "ts": client.chat_postMessage(channel=channel.id, text="first")["ts"]}
    assert error(client.chat_update, channel=channel.id, ts=theirs.ts, text="x") == "cant_update_message"
    assert error(client.chat_delete, channel=channel.id, ts=theirs.ts) == "cant_delete_message"
    client.chat_update(**ours, text="second")
    assert error(client.chat_update, **ours, text="third", blocks=[section("")]) == "invalid_blocks"
    assert "/blocks/0/" in workspace.calls[-1].details[0]
    assert [message.words for message in workspace.messages(channel)] == ["mine", "second"]
    client.chat_delete(**ours)
    assert error(client.chat_update, **ours, text="x") == "message_not_found"


def test_a_thread_outlives_its_deleted_parent(workspace, client, channel, ana):
    upload = ana.upload(channel, "a.txt", b"a", "look")
    client.chat_postMessage(channel=channel.id, thread_ts=upload.ts, text="reply")
    ana.delete_message(upload)
    assert workspace.messages(channel)[0].words == "This message was deleted."
    assert workspace.thread(channel, upload.ts)[0].words == "reply"
    assert error(client.files_info, file=upload.file) == "file_deleted"


def test_metadata_comes_back_only_when_asked_for_and_a_dot_loses_it(client, channel, ana):
    parent = ana.say(channel, "parent").ts
    for kind in ("marker", "a.dot"):
        metadata = {"event_type": kind, "event_payload": {"n": 1}}
        client.chat_postMessage(channel=channel.id, thread_ts=parent, text="x", metadata=metadata)

    def payloads(**more):
        messages = client.conversations_replies(channel=channel.id, ts=parent, **more)["messages"]
        return [message.get("metadata", {}).get("event_payload") for message in messages]

    assert payloads(include_all_metadata=True) == [None, {"n": 1}, None]
    assert payloads() == [None, None, None]


def test_history_comes_newest_first_in_pages_without_replies_or_ephemerals(client, channel, ana):
    said = [ana.say(channel, str(n)) for n in range(6)]
    ana.say(channel, "reply", thread=said[3].ts)
    client.chat_postEphemeral(channel=channel.id, user=ana.id, text="psst")
    pages = client.conversations_history(channel=channel.id, oldest=said[0].ts, limit=2)
    assert [[m["text"] for m in page["messages"]] for page in pages] == [["5", "4"], ["3", "2"], ["1"]]


def test_guests_and_outsiders_are_told_apart(workspace, client, channel):
    guest, outsider = workspace.add_user("G", guest=True), workspace.add_user("O", outsider=True)
    assert client.users_info(user=guest.id)["user"]["is_restricted"]
    assert client.users_info(user=outsider.id)["user"]["team_id"] != client.auth_test()["team_id"]
    assert outsider.id not in [user["id"] for user in client.users_list()["members"]]
    assert (
        error(client.chat_postEphemeral, channel=channel.id, user=guest.id, text="x") == "user_not_in_channel"
    )


def test_a_download_gives_the_login_page_without_the_token_or_the_scope(workspace, client, channel, ana):
    upload = ana.upload(channel, "a b/ü?.vtt", b"\xff\x00data")
    url = client.files_info(file=upload.file)["file"]["url_private_download"]

    def get(token=workspace.bot_token):
        response = httpx2.get(url, headers={"Authorization": f"Bearer {token}"})
        return response.status_code, response.content[:9]

    login = (200, b"<!DOCTYPE")
    workspace.fail("download", "login_page")
    assert [get(), get(), get("other")] == [login, (200, b"\xff\x00data"), login]
    ana.delete_file(upload)
    assert get()[0] == 404
    workspace.scopes.discard("files:read")
    assert get() == login


def test_a_trigger_opens_one_modal_and_only_in_time(client, bolt_app, channel, ana, monkeypatch):
    for _ in range(2):
        ana.command(channel, "/countersign")
    first, second = (body["trigger_id"] for body in bolt_app.received("command"))
    view = client.views_open(trigger_id=first, view=modal())["view"]
    assert error(client.views_open, trigger_id=first, view=modal()) == "exchanged_trigger_id"
    monkeypatch.setattr(responses, "TRIGGER_SECONDS", 0)
    assert error(client.views_open, trigger_id=second, view=modal()) == "expired_trigger_id"
    assert error(client.views_update, view_id=view["id"], hash="old", view=modal()) == "hash_conflict"
    ana.close_modal()
    assert error(client.views_update, view_id=view["id"], view=modal()) == "not_found"


def test_a_response_url_works_five_times_and_then_expires(bolt_app, channel, ana, monkeypatch):
    def new_hook():
        ana.command(channel, "/countersign")
        return WebhookClient(bolt_app.received("command")[-1]["response_url"])

    hook = new_hook()
    assert [hook.send(text="x").body for _ in range(6)] == ["ok"] * 5 + ["used_url"]
    monkeypatch.setattr(responses, "URL_SECONDS", 0)
    assert new_hook().send(text="x").body == "expired_url"


def test_an_answer_to_a_click_replaces_the_message_unless_it_says_not_to(bolt_app, channel, ana):
    ana.command(channel, "/countersign")
    ana.click(ana.ephemerals[0], "Again")
    WebhookClient(bolt_app.received("block_actions")[0]["response_url"]).send(text="Replaced")
    assert [message.words for message in ana.ephemerals] == ["Replaced", "Heard again"]


def test_planned_faults_happen_in_order_and_only_a_late_drop_takes_effect(workspace, client, channel):
    for how in ("is_archived", 429, 500, "drop_before", "drop_after"):
        workspace.fail("chat.postMessage", how, retry_after=7)
    post = {"channel": channel.id, "text": "x"}
    assert error(client.chat_postMessage, **post) == "is_archived"
    limited = refusal(client.chat_postMessage, **post)
    assert (limited.status_code, limited.headers["retry-after"]) == (429, "7")
    assert refusal(client.chat_postMessage, **post).status_code == 500
    for posted in (0, 1):
        with pytest.raises(ConnectionError):
            client.chat_postMessage(**post)
        assert len(workspace.messages(channel)) == posted
    client.chat_postMessage(**post)
    outcomes = ["is_archived", "ratelimited", "500", "drop_before", "drop_after", "ok"]
    assert [call.outcome for call in workspace.calls] == outcomes


def test_a_pace_delays_calls_and_limits_posts_by_channel_and_updates_overall():
    workspace = Workspace(pace=Pace(latency=0.1, posts_per_second=0.1, updates_per_minute=2, scale=0.1))
    one, other = workspace.add_channel("one").id, workspace.add_channel("other").id
    with serve(workspace) as server:
        client = WebClient(workspace.bot_token, server.api_url)
        ts = client.chat_postMessage(channel=one, text="x")["ts"]
        wait = float(refusal(client.chat_postMessage, channel=one, text="x").headers["retry-after"])
        client.chat_postMessage(channel=other, text="x")
        for _ in range(2):
            client.chat_update(channel=one, ts=ts, text="y")
        assert error(client.chat_update, channel=one, ts=ts, text="z") == "ratelimited"
        assert 0 < wait <= 1
        time.sleep(wait)
        began = time.monotonic()
        client.chat_postMessage(channel=one, text="x")
        assert time.monotonic() - began >= 0.01


def test_tier_2_takes_twenty_calls_a_minute_at_any_pace(workspace, server):
    client = WebClient(workspace.bot_token, server.api_url)
    for _ in range(20):
        client.users_list()
    with pytest.raises(SlackApiError) as refusal:
        client.users_list()
    assert refusal.value.response.status_code == 429
