import csv
import io
import json
import re
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.store.database import Database
from bot.store.tables import AuditRow, IntentRow, ReviewRow
from bot.store.transfer import copy_to
from tests.stored.write import story

DAY = 86_400


def exported(countersign, *arguments, **variables):
    done = countersign("audit", *arguments, **variables)
    assert (done.exit_code, done.stderr) == (0, "")
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.fixture
def database(install):
    with closing(Database(f"sqlite:///{install}")) as database:
        yield database


def test_it_has_every_decision_edit_and_outside_write(countersign, database):
    entries = exported(countersign)
    done = {(one["actor"], one["action"], one["record"]) for one in entries}
    assert {
        ("ana", "started", "MTG-001"),
        ("ana", "edited", "REQ-001"),
        ("ana", "rejected", "DEC-004"),
        ("ana", "approved", "PRM-001"),
    } <= done
    assert [one["channel"] for one in entries if one["action"] == "forgot"] == ["C2"]
    with database.read() as session:
        reviews = session.scalars(select(ReviewRow)).all()
        written = session.scalars(select(IntentRow.key).where(IntentRow.key.startswith("write "))).all()
    decided = {(one["actor"], one["action"], one["detail"].split()[-1]) for one in entries}
    assert reviews
    assert {(one.by, one.verdict, one.hash) for one in reviews} <= decided
    assert {IntentRow.of(name) for *what, name in done if what == ["ledger", "done"]} == set(written)
    assert any(re.match(r"TKT-001 as OUT-\d+: ", one["detail"]) for one in entries)


def test_it_has_no_word_that_was_said_or_typed(countersign, install):
    given, _ = story()
    said = " ".join(line for lines in given.transcripts.values() for line in lines) + " invoice total staging"
    common = {"time", "write", "with", "that", "done", "meeting", "review", "merged", "decided"}
    words = set(re.findall(r"[a-z]{4,}", said.lower())) - common
    assert words.intersection(re.findall(r"[a-z]+", countersign("audit").stdout.lower())) == set()


def test_both_days_are_included_and_are_utcs(countersign, database):
    with database.write() as session:
        moments = (DAY - 0.1, DAY, 3 * DAY - 0.1, 3 * DAY)
        session.add_all(AuditRow(at=at, run_id=1, actor="U1", action="asked", subject="") for at in moments)
    entries = exported(countersign, "--since", "1970-01-02", "--until", "1970-01-03")
    assert [one["time"] for one in entries] == ["1970-01-02T00:00:00Z", "1970-01-03T23:59:59Z"]
    assert countersign("audit", "--since", "9999-12-31").stdout.startswith("id,time,run,channel,")
    assert "--until takes a date" in countersign.refusal("audit", "--until", "yesterday")
    assert "is after" in countersign.refusal("audit", "--since", "2026-03-05", "--until", "2026-03-04")


def test_a_spreadsheet_finds_no_formula_and_json_has_the_very_text(countersign, database):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "Done;=1", 'Zoë, "Z"\n=1']
    with database.write() as session:
        session.add_all(AuditRow(at=0, run_id=1, actor=text, action="status", subject=text) for text in texts)
    inert = ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", "Done;'=1", 'Zoë, "Z" =1']
    entries = exported(countersign, "--until", "1970-01-01")
    assert [one["actor"] for one in entries] == [one["detail"] for one in entries] == inert
    lines = countersign("audit", "--until", "1970-01-01", "--json").stdout.splitlines()
    assert [json.loads(line)["detail"] for line in lines] == texts


def test_it_is_the_same_from_postgresql(countersign, install, postgres_url):
    copy_to(install, postgres_url)
    since = ("--since", "2026-03-05")
    assert exported(countersign, *since, DATABASE_URL=postgres_url) == exported(countersign, *since) != []
