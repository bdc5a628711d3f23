import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from pydantic import SecretStr
from sqlalchemy import select

from agents.base import Failure
from bot.sandbox.process import process_tree, supervise
from bot.slack.manifest import EVENTS_PATH
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.store.tables import RecordRow, RunRow, StepRow
from tests.support import repos
from tests.support.meeting import POSTGRES
from tests.support.monitored_worker import figure, http, running, troubles
from tests.support.ship.jobs import PYTHON, ship


@pytest.fixture
def held(script):
    """Keeps the first call for the minutes waiting until it is set."""
    release = threading.Event()
    script.first["MinutesReply"] = [lambda: release.wait(120) and None]
    yield release
    release.set()


def asked(claude, title):
    return sum(request.title == title for request in claude.requests)


def test_a_stop_takes_no_event_keeps_the_call_under_way_and_begins_no_other(
    slack, settings, claude, script, held, start
):
    script.first["RequirementsReply"] = [lambda: held.wait(120) and {"requirements": "in need of repair"}]
    workspace, secret = slack.workspace, SecretStr(slack.workspace.signing_secret)
    with ExitStack() as stack:
        events = stack.enter_context(
            running(settings, slack.server, workspace, 60, slack_signing_secret=secret)
        )
        workspace.deliver_to(events)
        thread = slack.drop()
        slack.wait(lambda: len(claude.requests) == 2)
        stopping = threading.Thread(target=stack.pop_all().close)
        stopping.start()
    slack.wait(lambda: troubles(events.removesuffix(EVENTS_PATH)) == ["It is stopping."])
    assert http.post(events).status_code == 503
    held.set()
    stopping.join()

    assert len(claude.requests) == 2
    with closing(Database(settings.bot_database)) as database, database.read() as session:
        assert session.scalars(select(StepRow.state).filter_by(agent="minutes")).one() == "done"
        assert not session.scalars(select(RunRow.undrawn)).one()
        step = session.scalars(select(StepRow).filter_by(agent="requirement_extractor")).one()
    assert (step.state, step.starts) == ("queued", 0)
    start(http=True)
    thread.finished()
    assert (asked(claude, "MinutesReply"), asked(claude, "RequirementsReply")) == (1, 2)


def test_a_call_that_outlasts_the_time_allowed_is_hung_up_on_and_its_step_handed_back(
    slack, start, settings, claude, held
):
    start()
    slack.drop()
    slack.wait(lambda: asked(claude, "MinutesReply"))
    start.stop()
    with closing(Database(settings.bot_database)) as database, database.read() as session:
        step = session.scalars(select(StepRow).filter_by(agent="minutes")).one()
    assert (step.state, step.starts) == ("queued", 0)


def test_a_worker_that_stops_first_draws_what_it_had_left_to_others(
    slack, settings, postgres_url, monkeypatch
):
    monkeypatch.setattr(Coordinator, "has_share", lambda coordinator, number: False)
    workspace, secret = slack.workspace, SecretStr(slack.workspace.signing_secret)
    changes = {"database_url": postgres_url, "slack_signing_secret": secret}
    with running(settings, slack.server, workspace, 60, **changes) as events:
        workspace.deliver_to(events)
        thread = slack.drop()
        with closing(Database(postgres_url)) as database:

            def is_drafted():
                with database.read() as session:
                    return session.scalar(select(RecordRow.name).filter_by(kind="decision", state="open"))

            slack.wait(is_drafted)
        assert POSTGRES not in thread.words
    assert POSTGRES in thread.words


def test_a_command_that_a_supervisor_ends_has_no_exit_code_to_judge():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = subprocess.Popen(["sleep", "60"], start_new_session=True, **pipes)
    command.terminate()
    with pytest.raises(Failure, match="stopped from outside"):
        supervise(command, 60, lambda: True)


SERVICE = """
import sys, time
from bot.cli.signals import Signals
signals = Signals(60)
if sys.argv[1] == "working":
    signals.work_begins()
print(flush=True)
signals.asked.wait()
print(flush=True)
time.sleep(60)
"""


@pytest.mark.parametrize(("state", "signals", "code"), [("starting", 1, 0), ("working", 2, 143)])
def test_a_signal_before_any_work_or_a_second_one_ends_the_process_at_once(state, signals, code):
    with subprocess.Popen([sys.executable, "-c", SERVICE, state], stdout=subprocess.PIPE) as service:
        for _ in range(signals):
            assert service.stdout.readline()
            service.terminate()
        assert service.wait(30) == code


@pytest.mark.long
def test_a_signal_while_slack_is_slow_to_answer_the_first_call_is_a_clean_stop(worker):
    with socket.create_server(("127.0.0.1", 0)) as slack:
        slack.settimeout(120)
        bot = worker(SLACK_API_URL=f"http://127.0.0.1:{slack.getsockname()[1]}/api/")
        with slack.accept()[0]:
            bot.running.terminate()
            assert (bot.running.wait(5), bot.text) == (0, "")


@pytest.mark.long
def test_another_worker_takes_what_did_not_finish_in_time(postgres_url, slack, worker, claude, held):
    first = worker("--stop-seconds=1", DATABASE_URL=postgres_url).ready()
    thread = slack.drop()
    slack.wait(lambda: first.lines(agent="requirement_extractor", outcome="done"))
    second = worker(DATABASE_URL=postgres_url).ready()
    slack.wait(lambda: figure(second.address, "workers") == 2)
    first.running.send_signal(signal.SIGINT)
    assert first.running.wait(60) == 0
    thread.says(POSTGRES)
    assert first.lines(agent="minutes", outcome="handed_back")
    assert second.lines(agent="minutes", outcome="done")
    assert (asked(claude, "MinutesReply"), asked(claude, "RequirementsReply")) == (2, 1)
    assert first.lines(level="warning") == first.lines(level="error") == []


@pytest.mark.long
@pytest.mark.parametrize("whole_service", [False, True])
def test_a_stop_kills_the_sandbox_and_is_no_verdict_on_its_command(
    slack, worker, ship_model, tmp_path, whole_service
):
    (folder := tmp_path / "bot").mkdir()
    (folder / "countersign.toml").write_text(
        f'[projects.app]\nchannels = ["{slack.channel.id}"]\n[projects.app.repositories.calc]\n'
        f'path = "{repos.make_repo(tmp_path / "calc", PYTHON.files)}"\nsetup = ["sleep 654"]\n'
    )
    bot = worker("--stop-seconds=60" if whole_service else "--stop-seconds=1", folder=folder).ready()
    ship(slack)

    def sleeping():
        time.sleep(1)
        return any(map(is_the_command, pids := process_tree(bot.running.pid))) and pids

    members = slack.wait(sleeping, 300)
    for pid in members if whole_service else [bot.running.pid]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    assert bot.running.wait(50) == 0
    assert bot.lines(agent="base_checker", outcome="handed_back")
    assert not any(map(is_the_command, members))
    assert list((folder / "home/benches").iterdir()) == []


def is_the_command(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes() == b"sleep\x00654\x00"


def test_a_signal_that_another_thread_receives_still_stops_the_process():
    """The kernel picks the thread, and the main one may be blocked, with no chance to run a handler."""
    program = """
import signal, threading
from bot.cli.signals import Signals
signals = Signals(60)
signals.work_begins()
threading.Timer(0.2, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGTERM)).start()
signals.asked.wait()
"""
    assert subprocess.run([sys.executable, "-c", program], env={}, timeout=30).returncode == 0
