"""Where PostgreSQL, left to itself, would answer otherwise than SQLite."""

import datetime as dt
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, text

from agents.records import Person
from bot.features.standups import queries
from bot.store import names
from bot.store.backend import BadDatabase
from bot.store.database import Database
from bot.store.tables import ParticipantRow, RunRow, ScheduleRow

pytestmark = pytest.mark.both_databases

DAY = dt.date(2026, 3, 4)


@pytest.fixture
def database(settings):
    with closing(Database(settings.bot_database)) as database:
        yield database


def test_a_body_with_a_nul_comes_back_whole_and_can_be_searched(database):
    body = {"output": "a\0b \\\0 \\u0000 \\uFFFD \ufffd", "due": "Friday"}
    with database.write() as session:
        session.add(ScheduleRow(channel="C\0", body=body))
    with database.read() as session:
        query = select(ScheduleRow.body).filter_by(channel="C\0")
        assert session.scalar(query.where(ScheduleRow.body["due"].as_string() == "Friday")) == body


def test_a_name_too_long_to_be_one_is_not_remembered(database):
    with database.write() as session:
        session.add(run := RunRow(channel="C1", started_by="ana", state="active", held=DAY))
        session.flush()
        for name in (endless := secrets.token_hex(4000), "Bo"):
            names.remember(session, run, Person(name=name, user="U1"))
        assert names.recall(session, run, (endless, "bo")) == {"bo": Person(name="bo", user="U1")}


def test_those_who_have_not_answered_come_first(database):
    with database.write() as session:
        for name, at in (("Ana", 2.0), ("Bo", None), ("Cy", 1.0)):
            queries.turn(session, ParticipantRow(channel="C1", user=name, name=name), DAY).answered_at = at
        assert [turn.name for turn in queries.turns(session, "C1", DAY, DAY)] == ["Bo", "Cy", "Ana"]


def test_a_write_that_reads_waits_for_no_reader(database):
    reading, done = threading.Semaphore(0), threading.Event()

    def read():
        with database.read():
            reading.release()
            return done.wait(30)

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(read) for _ in range(6)]
        assert all(reading.acquire(timeout=30) for _ in readers)
        with database.write(), database.read():
            done.set()
    assert all(reader.result() for reader in readers)


def test_tables_are_not_changed_under_a_running_worker(database):
    with database.join(pytest.fail):
        Database(database.url).close()
        with database.write() as session:
            session.execute(text("DELETE FROM alembic_version"))
        with pytest.raises(BadDatabase, match="Stop every worker first"):
            Database(database.url)
