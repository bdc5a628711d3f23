import sqlite3
import stat
import threading
from contextlib import closing

import pytest
from sqlalchemy import inspect, text

from bot.store.backup import GAP
from bot.store.database import Database, backend_for
from bot.store.tables import BlockerRow, CounterRow, InboxRow, RunRow
from bot.store.transfer import last_id
from tests.store.contents import contents

NOWHERE = "postgresql://bot:hunter2@127.0.0.1:9/countersign"


def execute(file, *statements):
    with closing(sqlite3.connect(file)) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def tables_in(url):
    engine = backend_for(url).engine
    found = inspect(engine).get_table_names()
    engine.dispose()
    return found


def test_a_copy_has_every_row_gives_no_id_again_and_survives_a_backup(
    countersign, install, bare_postgres_url, tmp_path
):
    execute(
        install,
        "UPDATE sqlite_sequence SET seq = 70 WHERE name = 'blockers'",
        "DELETE FROM blockers",
        "UPDATE turns SET blocker_id = NULL",
        "UPDATE cases SET drafted = NULL, kept = 'null' WHERE id = 1",
        "UPDATE steering SET text = 'a' || char(0) || 'b'",
    )
    before, url = install.read_bytes(), bare_postgres_url.replace("@", ":hunter2@")
    done = countersign("copy-to", url)
    assert done.exit_code == 0
    assert "set DATABASE_URL" in done.stdout
    assert "hunter2" not in done.output
    assert install.read_bytes() == before
    expected = contents(f"sqlite:///{install}")
    expected["steering"] = [row.replace("\\x00", "\ufffd") for row in expected["steering"]]
    assert contents(url) == expected
    assert "already holds data" in countersign.refusal("copy-to", url)

    assert countersign("backup", "backup.db", DATABASE_URL=url).exit_code == 0
    assert contents(url) == expected
    kept = contents(f"sqlite:///{tmp_path}/backup.db")
    assert {name for name in expected if kept[name] != expected[name]} == {
        "runs",
        "intents",
        "catch_up",
        "rooms",
    }
    assert execute("backup.db", "SELECT drafted, kept FROM cases WHERE id = 1") == [(None, "null")]
    assert execute("backup.db", "SELECT seq FROM sqlite_sequence WHERE name = 'blockers'") == [(70 + GAP,)]

    with closing(Database(url)) as database, database.write() as session:
        day = session.get_one(RunRow, 1).held
        session.add(blocker := BlockerRow(channel="C1", day=day, user="U1", name="Ana", text="No access."))
        session.flush()
        assert blocker.id == 71


def test_a_copy_that_fails_or_arrives_changed_leaves_nothing_and_quotes_no_row(
    countersign, install, postgres_url
):
    with closing(Database(postgres_url)) as database, database.write() as session:
        session.execute(text("ALTER TABLE revisions ALTER at TYPE real"))
    assert "revisions did not arrive as they were sent" in countersign.refusal("copy-to", postgres_url)
    execute(install, "UPDATE records SET body = '{zeppelin' WHERE id = 9")
    said = countersign.refusal("copy-to", postgres_url)
    assert "Nothing was copied" in said
    assert "zeppelin" not in said
    assert not any(contents(postgres_url).values())


def test_a_copy_is_refused_while_either_side_is_served(countersign, install, postgres_url):
    for url in (f"sqlite:///{install}", postgres_url):
        with closing(Database(url)) as database, database.join(lambda: None):
            assert f"serve is running on {database.name}" in countersign.refusal("copy-to", postgres_url)
    assert not any(contents(postgres_url).values())


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (NOWHERE, "Nothing was copied to postgresql://bot:***@127.0.0.1:9/countersign"),
        (NOWHERE.replace("hunter2", "x@hunter2"), "%40"),
        ("postgresql://bot:hunter2/countersign", "port"),
        ("postgresql://bot:hunter2@127.0.0.1:9", "must name"),
        ("sqlite:///other.db", "must name a PostgreSQL database"),
    ],
)
def test_a_bad_address_is_named_without_its_password(countersign, install, url, cause):
    said = countersign.refusal("copy-to", url)
    assert cause in said
    assert "hunter2" not in said


def test_with_postgresql_in_use_a_copy_asks_which_file(countersign):
    assert "--from" in countersign.refusal("copy-to", NOWHERE, DATABASE_URL=NOWHERE)


@pytest.mark.parametrize("command", [("backup", "backup.db"), ("copy-to", NOWHERE), ("audit",)])
def test_a_database_that_is_missing_or_not_ours_is_neither_made_nor_changed(countersign, tmp_path, command):
    assert "No such file" in countersign.refusal(*command)
    assert list(tmp_path.iterdir()) == []
    (file := tmp_path / "bot.db").write_text("My notes. " * 100)
    assert "not a database" in countersign.refusal(*command)
    file.write_text("")
    assert "holds nothing" in countersign.refusal(*command)
    assert file.read_text() == ""
    execute(file, "CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    assert "newer Countersign" in countersign.refusal(*command)
    assert not (tmp_path / "backup.db").exists()


def test_a_backup_makes_no_tables_on_a_server(countersign, bare_postgres_url):
    assert "holds nothing" in countersign.refusal("backup", "backup.db", DATABASE_URL=bare_postgres_url)
    assert tables_in(bare_postgres_url) == []


def test_a_backup_is_one_private_file_and_replaces_nothing(countersign, install, tmp_path):
    (folder := tmp_path / "100% safe?").mkdir()
    before = install.read_bytes()
    file = folder / "monday.db"
    assert countersign("backup", file).exit_code == 0
    assert (list(folder.iterdir()), stat.S_IMODE(file.stat().st_mode)) == ([file], 0o600)
    assert install.read_bytes() == before
    assert "Nothing was copied" in countersign.refusal("copy-to", NOWHERE, "--from", file)
    file.write_text("Mine.")
    (link := folder / "link").symlink_to("nowhere")
    for taken in (file, link, install):
        assert "already exists" in countersign.refusal("backup", taken)
    assert "is a folder" in countersign.refusal("backup", folder)
    assert "No such file" in countersign.refusal("backup", folder / "missing" / "monday.db")
    assert file.read_text() == "Mine."


def test_a_damaged_database_leaves_no_backup(countersign, install, tmp_path):
    ((page,),) = execute(install, "SELECT rootpage FROM sqlite_master WHERE name = 'transcripts'")
    with install.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    (folder := tmp_path / "backups").mkdir()
    countersign.refusal("backup", folder / "monday.db")
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("kind", ["SQLite", "PostgreSQL"])
def test_a_backup_is_of_one_moment_while_the_bot_writes(countersign, kind, request, tmp_path):
    url = f"sqlite:///{tmp_path}/bot.db" if kind == "SQLite" else request.getfixturevalue("postgres_url")
    begun, stop = threading.Event(), threading.Event()

    def write():
        number = 0
        while not stop.wait(0.002):
            with database.write() as session:
                session.merge(CounterRow(prefix="EVENT", last=(number := number + 1)))
                session.add(InboxRow(key=str(number)))
            begun.set()

    with closing(Database(url)) as database, database.join(lambda: None):
        (writer := threading.Thread(target=write)).start()
        begun.wait(60)
        done = countersign("backup", "backup.db", DATABASE_URL=url)
        stop.set()
        writer.join()
        with database.read() as session:
            assert last_id(session.connection(), "runs") == 0
    assert done.exit_code == 0
    ((counted, stored),) = execute("backup.db", "SELECT last, (SELECT count(*) FROM inbox) FROM counters")
    assert counted == stored > 0
