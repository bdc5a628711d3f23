import hmac
import socket
import sqlite3
import threading
import time
from contextlib import ExitStack, closing, suppress

import pytest
from pydantic import SecretStr
from slack_sdk.signature import SignatureVerifier

from bot.local import Workspace, serve
from bot.settings import BadSettings
from bot.slack.manifest import EVENTS_PATH
from bot.store.database import Database
from bot.web import server as web
from bot.web.health import Health
from evals.messages_api import HttpError
from tests.support.meeting import POSTGRES
from tests.support.monitored_worker import figure, http, running, troubles


def test_a_scrape_counts_the_work_and_names_nobody(slack, start, script, claude):
    script.first["PriorityReply"] = [HttpError(400)]
    slack.workspace.fail("files.info", 429, retry_after=0.1)
    address = start().split()[-1]
    assert address.startswith("http://127.0.0.1:")
    slack.wait(lambda: not troubles(address))
    thread = slack.drop()
    thread.finished()
    gates = figure(address, "open_gates")
    thread.click(slack.ana, "Reject", POSTGRES)
    slack.wait(
        lambda: not figure(address, "undrawn_runs") + figure(address, "unfinished_steps", state="running")
    )

    assert (gates, figure(address, "open_gates")) == (5, 4)
    assert 0 < figure(address, "oldest_gate_seconds") < 600
    assert figure(address, "reviews") == figure(address, "reviews", verdict="rejected") == 1
    assert figure(address, "steps_total", agent="minutes", outcome="done") == 1
    assert figure(address, "step_seconds_count", agent="minutes") == 1
    assert figure(address, "steps_total", outcome="failed") == 1
    assert figure(address, "unfinished_steps", state="failed") == 1
    assert figure(address, "model_calls_total") == len(claude.requests)
    assert figure(address, "model_calls_total", agent="priority_classifier", outcome="refused") == 1
    assert figure(address, "model_tokens_total", agent="minutes", kind="output") > 0
    assert figure(address, "model_dollars_total") > 0
    assert figure(address, "slack_rate_limits_total", method="files.info") == 1
    assert [figure(address, name) for name in ("workers", "inbox_events", "unsure_writes")] == [1, 0, 0]
    text = http.get(f"{address}/metrics").text
    assert [one for one in (slack.ana.id, slack.channel.id, "Ana", "Postgres") if one in text] == []


def test_health_says_when_slacks_socket_is_gone(settings):
    workspace = Workspace()
    with ExitStack() as bot:
        with serve(workspace) as server:
            where = running(settings, server, workspace, slack_app_token=SecretStr(workspace.app_token))
            address = bot.enter_context(where).split()[-1]
            workspace.wait(lambda: not troubles(address), 60)
        workspace.wait(lambda: "The socket to Slack is not connected." in troubles(address), 60)
        assert http.get(f"{address}/healthz").status_code == 200


def test_health_names_a_dead_thread_and_a_database_that_takes_no_write(tmp_path, settings):
    file, stopping, over = settings.home / "bot.db", threading.Event(), threading.Event()
    with closing(Database(f"sqlite:///{file}")) as database, closing(sqlite3.connect(file)) as other:
        health = Health(database, settings.home, stopping, ["painter"], lambda: None, lambda: None)
        assert health.report().own == ["It is starting."]
        health.started, message_sync = True, threading.Thread(target=over.wait, name="painter", daemon=True)
        message_sync.start()
        other.execute("BEGIN IMMEDIATE")
        assert health.report().own == ["The database has taken no write for 3 s."]
        other.rollback()
        while health.report().own:
            time.sleep(0.05)
        over.set()
        message_sync.join()
        assert health.report().own == ["The painter thread is not running."]
        stopping.set()
        assert health.report().own == ["It is stopping."]


def test_size_and_signature_are_checked_before_a_body_is_looked_at(slack, start, caplog):
    hooks = {f"{name}_webhook_secret": SecretStr("hush") for name in ("github", "jira", "linear", "results")}
    address, now = start(http=True, **hooks).removesuffix(EVENTS_PATH), str(int(time.time()))

    def status(body, sent=now, signature=None):
        signer = SignatureVerifier(slack.workspace.signing_secret)
        signature = signature or signer.generate_signature(timestamp=sent, body=body)
        headers = {"x-slack-request-timestamp": sent, "x-slack-signature": signature}
        return http.post(address + EVENTS_PATH, content=body, headers=headers).status_code

    challenge = b'{"type": "url_verification", "challenge": "c"}'
    assert status(challenge) == 200
    assert status(challenge, sent=str(int(now) - 600)) == status(challenge, sent="9" * 400) == 401
    assert [status(b"{\xff", signature=one) for one in ("v0=00", "é".encode())] == [401, 401]
    assert status(b"{not json", signature="v0=00") == 401
    assert status(iter([b" " * web.LARGEST_FROM_SLACK, b" "]), signature="v0=00") == 413
    for path in (EVENTS_PATH, "/github/events", "/jira/events", "/linear/events", "/results"):
        assert http.post(address + path, content=b"{}").status_code == 401
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 30) as line:
            line.sendall(f"POST {path} HTTP/1.1\r\nHost: bot\r\nContent-Length: {10**9}\r\n\r\n".encode())
            assert line.recv(100).startswith(b"HTTP/1.1 413")
    as_linear = {"linear-signature": hmac.new(b"hush", b"{}", "sha256").hexdigest()}
    assert http.post(f"{address}/linear/events", content=b"{}", headers=as_linear).status_code == 202
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_taken_port_stops_only_a_bot_that_needs_it_or_was_told_to_use_it(caplog):
    with ExitStack() as stack:
        with suppress(OSError):  # Then something else has it, which will do as well.
            stack.enter_context(socket.create_server(("127.0.0.1", web.PORT)))
        other = stack.enter_context(web.bound("127.0.0.1", None, needed=False)).getsockname()[1]
        assert other != web.PORT
        assert "Port 3000 is taken" in caplog.text
        for port, needed in ((None, True), (other, False)):
            with pytest.raises(
                BadSettings, match=r"is taken on 127.0.0.1. Give this worker another with --port"
            ):
                web.bound("127.0.0.1", port, needed)


@pytest.mark.long
def test_a_database_that_refuses_writes_fails_health_and_not_the_scrape(postgres_url, slack, start):
    address = start(database_url=postgres_url).split()[-1]
    slack.wait(lambda: not troubles(address))
    with closing(Database(postgres_url)) as database, database.write() as session:
        session.connection().exec_driver_sql(
            "ALTER TABLE counters RENAME TO lost; ALTER TABLE reviews RENAME TO gone"
        )
    (cause,) = slack.wait(lambda: troubles(address))
    assert cause.startswith("The database takes no writes: ProgrammingError [42P01]")
    assert (figure(address, "database_up"), figure(address, "workers")) == (0, 1)
