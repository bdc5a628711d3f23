import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from bot.store.backend import BadDatabase
from bot.store.database import Database
from bot.store.inbox import Inbox


@pytest.fixture
def database(tmp_path, database_url):
    with closing(Database(database_url or f"sqlite:///{tmp_path}/100% new/bot.db")) as database:
        yield database


@pytest.mark.sqlite
def test_only_its_owner_can_read_the_database(database):
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path(database.name).parent.iterdir()} == {0o600}


@pytest.mark.both_databases
def test_a_newer_releases_database_is_refused(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BadDatabase, match="newer Countersign"):
        Database(database.url)


@pytest.mark.sqlite
def test_a_file_that_is_no_database_is_refused_and_left_as_it_was(tmp_path):
    (file := tmp_path / "notes.db").write_text("My notes. " * 100)
    with pytest.raises(BadDatabase, match="not a database"):
        Database(f"sqlite:///{file}")
    assert file.read_text() == "My notes. " * 100


@pytest.mark.both_databases
def test_each_event_is_stored_by_the_time_put_returns_and_only_once(database):
    inbox = Inbox(database)

    def put(n):
        inbox.put(f"event {n % 50}", "{}")
        return inbox.has(f"event {n % 50}")

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(put, range(200)))
    rows = inbox.due(1000)
    assert len(rows) == 50
    inbox.done(inbox.still_due(rows[0]))
    inbox.put(rows[0], "{}")
    assert len(inbox.due(1000)) == 49
