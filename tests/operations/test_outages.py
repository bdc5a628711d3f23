import errno
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest

from bot.store.disk import FULL
from evals.messages_api import HttpError
from tests.support.meeting import POSTGRES, SPEECH, TIMELY, vtt
from tests.support.monitored_worker import figure, health, troubles
from tests.support.tools import missing


@pytest.fixture
def outage(claude, script):
    """While it is set, Claude answers every request with a gateway's error."""
    down = threading.Event()
    claude.answer = lambda request: HttpError(502) if down.is_set() else script(request)
    return down


@pytest.fixture
def small_disk(tmp_path, migrated):
    folder = tmp_path / "small"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "none", folder]).returncode:
        missing("the right to mount a small file system")
    shutil.copy(migrated, folder / "bot.db")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with (folder / "filler").open("wb", buffering=0) as file, pytest.raises(OSError) as full:
        while True:
            file.write(os.urandom(4096))
    assert full.value.errno == errno.ENOSPC


def posted(slack, words):
    return [message for message in slack.workspace.messages(slack.channel) if words in message.words]


@pytest.mark.long
def test_meetings_a_question_and_a_digest_outlast_a_model_outage_in_one_slot(slack, start, outage, settings):
    address = start(config=settings.config.model_copy(update={"slots": 1})).split()[-1]
    slack.meeting().click(slack.ana, "Approve", POSTGRES)
    slack.wait(lambda: not figure(address, "unfinished_steps") + figure(address, "undrawn_runs"))
    spent = figure(address, "model_dollars_total")

    outage.set()
    meeting = slack.drop(vtt([*SPEECH, ("Bo Lind", "That is all.")]), "later.vtt")
    slack.bo.command(slack.channel, "/countersign ask what do we use for the queue?")
    slack.bo.command(slack.channel, "/countersign digest")
    assert "Minutes" in meeting.says("I will keep trying").words
    slack.wait(lambda: [m for m in posted(slack, "Daily digest") if "keep trying" in m.words])
    assert POSTGRES in posted(slack, "Daily digest")[0].words
    slack.wait(lambda: posted(slack, "for up to a day: Answer"))
    slack.wait(lambda: figure(address, "waiting_steps") >= 4)
    status, (cause,) = health(address)
    assert (status, cause.endswith("steps wait for a service that is failing.")) == (200, True)
    assert figure(address, "model_dollars_total") == spent

    outage.clear()
    meeting.finished()
    slack.wait(lambda: posted(slack, "Start at the top.") and not posted(slack, "keep trying"))
    assert (len(posted(slack, "Daily digest")), troubles(address)) == (1, [])
    assert "Retry" not in meeting.words
    assert figure(address, "steps_total", outcome="failed") == 0


@pytest.mark.sqlite
def test_a_full_disk_is_reported_and_work_goes_on_once_there_is_room(
    slack, start, small_disk, script, claude
):
    filled = threading.Event()
    script.first["MinutesReply"] = [lambda: fill(small_disk) or filled.set()]
    address = start(home=small_disk).split()[-1]
    first = slack.drop()
    assert filled.wait(60)
    slack.wait(lambda: health(address) == (503, [FULL]))

    (small_disk / "filler").unlink()
    first.finished()
    slack.wait(lambda: not troubles(address))
    assert all(words in first.says(words).words for words in (TIMELY, POSTGRES))
    assert "failed" not in first.words
    assert sum(request.title == "MinutesReply" for request in claude.requests) == 1
    slack.drop(vtt([*SPEECH, ("Bo Lind", "That is all.")]), "next.vtt").finished()
    start.stop()


def test_slacks_troubles_are_reported_with_a_status_that_restarts_nothing(slack, start):
    address, workspace = start().split()[-1], slack.workspace
    for fault, cause in (
        (workspace.revoke_token, "Slack refuses the bot's token (token_revoked)."),
        (workspace.take_api_down, "Slack's API is failing."),
    ):
        fault()
        slack.wait(lambda cause=cause: health(address) == (200, [cause]))
        workspace.recover()
        slack.wait(lambda: not troubles(address))


def test_a_start_during_slacks_outage_waits_for_it(slack, worker):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    slack.workspace.take_api_down()
    bot = worker(f"--port={port}")

    def reported():
        with suppress(httpx2.TransportError):
            return health(f"http://127.0.0.1:{port}")

    status, (cause,) = slack.wait(reported)
    assert (status, "Slack" in cause, bot.running.poll()) == (200, True, None)
    slack.workspace.recover()
    with ThreadPoolExecutor() as pool:
        pool.submit(bot.ready).result(60)
    slack.meeting()
    assert troubles(bot.address) == []
