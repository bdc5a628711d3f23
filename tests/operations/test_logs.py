import json
import logging
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import pytest
from pydantic import BaseModel
from sqlalchemy import create_engine

from bot import logs
from bot.integrations.project import Integrations
from bot.settings import BadSettings, Project, database_url
from evals.messages_api import HttpError
from tests.support.meeting import POSTGRES, SPEECH, vtt

CANARY = f"c{uuid.uuid4().hex}"
SAID = f"{CANARY} {CANARY}_x {CANARY}"


def line(error, name="bot.test", secrets=()):
    record = logging.LogRecord(
        name, logging.ERROR, __file__, 1, "It broke: %r", (error,), (None, error, None)
    )
    return logs.Lines(True, secrets).format(record)


class Count(BaseModel):
    n: int


def insert():
    with create_engine("sqlite://").connect() as connection:
        connection.exec_driver_sql("INSERT INTO nowhere VALUES (?)", (SAID,))


def chained():
    try:
        int(SAID)
    except ValueError as error:
        error.add_note(SAID)
        raise RuntimeError(f"could not count {SAID} for a total") from error


@pytest.mark.parametrize(
    ("fail", "kept"),
    [
        (insert, "SQLITE_ERROR"),
        (lambda: Count(n=SAID), "ValidationError"),
        (lambda: {}[SAID], "KeyError"),
        (chained, "RuntimeError: could not count … for a total"),
    ],
)
def test_an_exception_says_where_and_what_but_quotes_nothing(fail, kept):
    with pytest.raises(Exception, match=CANARY[:8]) as raised:
        fail()
    written = json.loads(line(raised.value))
    assert kept in written["message"]
    assert "fail()" in written["traceback"]
    assert CANARY[:8] not in str(written) + line(raised.value, "a.library")


def test_a_failure_keeps_its_advice(settings):
    with pytest.raises(Exception, match="JIRA_URL") as raised:
        Integrations(settings, Project(channels=("C1",))).standalone_tracker("TASK")
    assert "Jira needs JIRA_URL and JIRA_TOKEN, and JIRA_EMAIL too" in line(raised.value)


def test_a_secret_is_hidden_even_where_we_write_it_ourselves(settings):
    url = f"postgresql://bot:{CANARY}%21@db/countersign?password=other-{CANARY}"
    secrets = settings.model_copy(update={"database_url": url}).secrets
    record = logging.LogRecord("bot.test", 30, "", 1, "%s %s %s", (url, f"{CANARY}!", "sk-ant-dummy"), None)
    with logs.about(run=7):
        assert logs.Lines(False, secrets).format(record).split(" ", 1)[1] == (
            "WARNING bot.test: postgresql://bot:[secret]@db/countersign?password=[secret] "
            "[secret] [secret] run=7"
        )
    with pytest.raises(BadSettings, match=r"^DATABASE_URL has an @ in its password. Write it as %40.$"):
        database_url("postgresql://bot:pass@word@db/countersign")


LIBRARY = """
import logging, sys, threading, warnings
from bot import logs
logs.begin()
logs.for_service("auto", "debug", [])
said, library = sys.argv[1], logging.getLogger("library")
library.addHandler(logging.StreamHandler())
library.setLevel("DEBUG")
library.propagate = False
library.debug(said)
library.error(f"The payload was refused: {said}")
logging.getLogger("bot.test").error("%d", said)
warnings.warn(said)
threading.Thread(target=int, args=[said]).start()
int(said)
"""


def test_no_handler_warning_or_crash_goes_round_the_log(tmp_path):
    (tmp_path / "library.py").write_text(LIBRARY)
    command = [sys.executable, tmp_path / "library.py", SAID]
    ran = subprocess.run(command, env={"PYTHONPATH": ":".join(sys.path)}, capture_output=True, text=True)
    lines = [json.loads(one) for one in ran.stderr.splitlines()]
    assert [one["level"] for one in lines] == ["error", "warning", "critical", "critical"]
    assert lines[0]["message"] == "The payload was refused … (library.py:11)"
    assert CANARY not in ran.stderr


def test_a_worker_logs_each_step_and_write_and_nothing_said_while_things_fail(
    slack, worker, script, tmp_path
):
    script.first["PriorityReply"] = [HttpError(400, message=SAID)]
    script.first["MinutesReply"] = [{"summary": [SAID]}]
    script.minutes["decisions"][0]["text"] = f"{POSTGRES} {SAID}"
    slack.workspace.fail("chat.postMessage", "drop_after")
    slack.workspace.fail("chat.update", 500)
    bot = worker(COUNTERSIGN_LOG_LEVEL="DEBUG", ANTHROPIC_API_KEY=f"sk-{CANARY}", DATABASE_URL="").ready()
    thread = slack.drop(vtt([(who, f"{words} {SAID}") for who, words in SPEECH]), comment=SAID)
    thread.finished()
    with closing(sqlite3.connect(tmp_path / "worker0/home/bot.db", timeout=30)) as database:
        for table in ("inbox", "reviews"):
            database.execute(
                f"CREATE TRIGGER no_{table} BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'no'); END"
            )
    slack.drop(name=f"{CANARY}.vtt", comment=SAID)
    thread.click(slack.ana, "Approve", POSTGRES)
    slack.told(slack.ana, "Something went wrong")
    slack.wait(
        lambda: any(
            "IntegrityError" in one.get("traceback", "") for one in bot.lines() if "bolt" in one["logger"]
        )
    )
    bot.running.terminate()
    assert bot.running.wait(60) == 0

    private = (CANARY[:8], "Postgres", "Ana Ruiz", slack.workspace.bot_token, slack.workspace.app_token)
    assert [one for one in private if one in bot.text] == []
    minutes = {"run": 1, "agent": "minutes", "worker": "local"}
    (started,), (ended,) = (bot.lines(message=one, **minutes) for one in ("Step started", "Step ended"))
    assert (ended["step"], ended["outcome"]) == (started["step"], "done")
    assert bot.lines(agent="priority_classifier", outcome="failed")
    assert bot.lines(level="debug", **minutes)
    assert bot.lines(message="Created slack 1 status", run=1)
    assert bot.lines()[-1]["message"] == "Stopped"
