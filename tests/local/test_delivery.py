"""Events are retried as Slack retries them; clicks either reach it or say that they did not."""

import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from bot.local import Workspace, connection, serve
from tests.support.bolt_app import CARDS, BoltApp


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "ACK_SECONDS", 0.3)


def retries(bolt_app):
    return [request.headers.get("x-slack-retry-num", ["0"])[0] for request in bolt_app.requests]


def test_a_bot_that_connects_hears_an_earlier_event_only_at_its_next_retry(workspace, server, channel, ana):
    ana.say(channel, "early")
    assert "not connected" in ana.command(channel, "/countersign")
    assert "not connected" in ana.ephemerals[0].words
    with BoltApp(workspace, server).on_socket() as bolt_app:
        ana.say(channel, "late")
        workspace.wait(lambda: len(workspace.unacknowledged) == 1)
        workspace.retry_events()
        workspace.wait(lambda: not workspace.unacknowledged)
    received = [one["event"]["text"] for one in bolt_app.received("message")]
    assert (received, retries(bolt_app)) == (["late", "early"], ["0", "2"])


def test_an_event_is_retried_at_an_address_where_nothing_listened(workspace, server, channel, ana):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        workspace.deliver_to(f"http://127.0.0.1:{port}/slack/events")
        ana.say(channel, "early")
        assert "not connected" in ana.command(channel, "/countersign")
    with BoltApp(workspace, server).on_http(port) as bolt_app:
        workspace.retry_events()
        workspace.wait(lambda: bolt_app.received("message"))
    assert retries(bolt_app) == ["2"]


def test_an_unacknowledged_event_returns_at_once_and_then_to_the_next_bot(
    workspace, server, bolt_app, channel, ana, impatient
):
    bolt_app.ignores_requests = True
    ana.say(channel, "hello")
    workspace.wait(lambda: len(workspace.acks) == 2)
    assert (retries(bolt_app), workspace.acks[0].latency) == (["0", "1"], float("inf"))
    with BoltApp(workspace, server).on_socket() as successor:
        workspace.wait(lambda: workspace.courier.sockets == 2)
        workspace.retry_events()
        workspace.wait(lambda: not workspace.unacknowledged)
    assert successor.received("message")[0]["event_id"] == bolt_app.received("message")[0]["event_id"]


def test_each_event_goes_to_one_of_several_sockets(workspace, server, bolt_app, channel, ana):
    with BoltApp(workspace, server).on_socket() as other:
        workspace.wait(lambda: workspace.courier.sockets == 2)
        for word in "abcd":
            ana.say(channel, word)
        workspace.wait(lambda: not workspace.unacknowledged)
    received = [sorted(one["event"]["text"] for one in bot.received("message")) for bot in (other, bolt_app)]
    assert received == [["a", "c"], ["b", "d"]]


def test_an_event_is_given_up_after_three_retries(workspace, bolt_app, channel, ana, impatient, monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS", (0, 0, 0))
    bolt_app.ignores_requests = True
    ana.say(channel, "hello")
    workspace.wait(lambda: not workspace.unacknowledged)
    assert [ack.retry for ack in workspace.acks] == [0, 1, 2, 3]


@pytest.mark.parametrize("url", [None, "http://127.0.0.1:9/slack/events"])
def test_an_event_is_given_up_when_no_bot_comes(workspace, server, channel, ana, monkeypatch, url):
    monkeypatch.setattr(connection, "RETRY_SECONDS", (0, 0.01, 0.05))
    workspace.deliver_to(url)
    ana.say(channel, "lost")
    workspace.wait(lambda: not workspace.unacknowledged)
    workspace.deliver_to(None)
    with BoltApp(workspace, server).on_socket() as bolt_app:
        ana.say(channel, "heard")
        workspace.wait(lambda: not workspace.unacknowledged)
    assert [one["event"]["text"] for one in bolt_app.received("message")] == ["heard"]


def test_an_unacknowledged_form_stays_open_and_is_not_sent_again(bolt_app, channel, ana, request):
    ana.command(channel, "/countersign run")
    request.getfixturevalue("impatient")
    bolt_app.ignores_requests = True
    assert "did not respond" in ana.submit()[""]
    assert ana.modal
    assert len(bolt_app.received("view_submission")) == 1


def test_redelivery_repeats_one_uploads_events_with_their_ids(workspace, bolt_app, channel, ana):
    ana.say(channel, "unrelated")
    assert workspace.redeliver(ana.upload(channel, "a.vtt", b"a")) == 2
    first, again = bolt_app.received("file_shared")
    assert first == again


def test_a_burst_is_acknowledged_once_each(workspace, bolt_app, channel, ana):
    for n in range(200):
        ana.say(channel, str(n))
    workspace.wait(lambda: not workspace.unacknowledged)
    assert sorted(int(ack.payload["event"]["text"]) for ack in workspace.acks) == list(range(200))


def test_messages_files_buttons_and_undelivered_events_survive_a_kill(tmp_path):
    script = f"""
import os, signal
from slack_sdk import WebClient
from bot.local import Workspace, serve
workspace = Workspace.seeded({str(tmp_path)!r})
product = workspace.channel("product")
with serve(workspace) as server:
    workspace.user("Bo Sample").upload(product, "a.vtt", b"WEBVTT")
    client = WebClient(workspace.bot_token, server.api_url)
    client.chat_postMessage(channel=product.id, text="-", blocks={CARDS})
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    workspace = Workspace.seeded(tmp_path)
    product = workspace.channel("product")
    upload, cards = workspace.messages(product)
    with serve(workspace) as server, BoltApp(workspace, server).on_socket() as bolt_app:
        workspace.retry_events()
        workspace.wait(lambda: workspace.thread(product, upload.ts))
        assert bolt_app.client.files_info(file=upload.file)["file"]["size"] == 6
        workspace.user("Ada Example").click(cards, "Approve")
    assert "REQ-1 approved by @Ada Example" in workspace.messages(product)[1].words
    assert len(workspace.team.people()) == 4


def test_a_taken_port_is_an_error(server):
    with pytest.raises(OSError, match="in use"), serve(Workspace(), urlsplit(server.url).port):
        pass


def test_a_wait_that_fails_shows_the_workspace(workspace, channel, ana):
    ana.say(channel, "the last words")
    with pytest.raises(AssertionError, match=r"(?s)#team.*Ana.*the last words"):
        workspace.wait(lambda: False, timeout=0)
