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


def posted(office, words):
    return [message for message in office.workspace.messages(office.channel) if words in message.words]


def test_meetings_a_question_and_a_digest_outlast_a_model_outage_in_one_slot(office, start, outage, settings):
    address = start(config=settings.config.model_copy(update={"slots": 1})).split()[-1]
    office.meeting().click(office.ana, "Approve", POSTGRES)
    office.wait(lambda: not figure(address, "unfinished_steps") + figure(address, "undrawn_runs"))
    spent = figure(address, "model_dollars_total")

    outage.set()
    meeting = office.drop(vtt([*SPEECH, ("Bo Lind", "That is all.")]), "later.vtt")
    office.bo.command(office.channel, "/countersign ask what do we use for the queue?")
    office.bo.command(office.channel, "/countersign digest")
    assert "I will keep trying" in meeting.says("It will go on by itself").words
    office.wait(lambda: [m for m in posted(office, "Daily digest") if "keep trying" in m.words])
    assert POSTGRES in posted(office, "Daily digest")[0].words
    office.wait(lambda: posted(office, "for up to a day: Answer"))
    status, (cause,) = health(address)
    assert (status, cause.endswith("steps wait for a service that is failing.")) == (200, True)
    assert (figure(address, "waiting_steps") >= 4, figure(address, "model_dollars_total")) == (True, spent)

    outage.clear()
    meeting.says("👉 Review")
    office.wait(lambda: posted(office, "Start at the top.") and not posted(office, "keep trying"))
    assert (len(posted(office, "Daily digest")), troubles(address)) == (1, [])
    assert "Retry" not in meeting.words
    assert figure(address, "steps_total", outcome="failed") == 0


@pytest.mark.sqlite
def test_a_full_disk_is_reported_and_work_goes_on_once_there_is_room(
    office, start, small_disk, script, claude
):
    filled = threading.Event()
    script.first["MinutesReply"] = [lambda: fill(small_disk) or filled.set()]
    address = start(home=small_disk).split()[-1]
    first = office.drop()
    assert filled.wait(60)
    office.wait(lambda: health(address) == (503, [FULL]))

    (small_disk / "filler").unlink()
    first.says("👉 Review")
    office.wait(lambda: not troubles(address))
    assert all(words in first.says(words).words for words in (TIMELY, POSTGRES))
    assert "failed" not in first.words
    assert sum(request.title == "MinutesReply" for request in claude.requests) == 1
    office.drop(vtt([*SPEECH, ("Bo Lind", "That is all.")]), "next.vtt").says("👉 Review")
    start.stop()


def test_slacks_troubles_are_reported_with_a_status_that_restarts_nothing(office, start):
    address, workspace = start().split()[-1], office.workspace
    for fault, cause in (
        (workspace.revoke_token, "Slack refuses the bot's token (token_revoked)."),
        (workspace.take_api_down, "Slack's API is failing."),
    ):
        fault()
        office.wait(lambda cause=cause: health(address) == (200, [cause]))
        workspace.recover()
        office.wait(lambda: not troubles(address))


def test_a_start_during_slacks_outage_waits_for_it(office, worker):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    office.workspace.take_api_down()
    bot = worker(f"--port={port}")

    def reported():
        with suppress(httpx2.TransportError):
            return health(f"http://127.0.0.1:{port}")

    status, (cause,) = office.wait(reported)
    assert (status, "Slack" in cause, bot.running.poll()) == (200, True, None)
    office.workspace.recover()
    with ThreadPoolExecutor() as pool:
        pool.submit(bot.ready).result(60)
    office.meeting()
    assert troubles(bot.address) == []
