import os
import time

import pytest
from sqlalchemy import select, update

from bot.events.cleaning import clean_up
from bot.integrations.git.repository import drop_unused
from bot.sandbox.folders import scratch
from bot.store.coordinator import Coordinator
from bot.store.inbox import Inbox
from bot.store.tables import AuditRow, CallRow, CheckpointRow, ReplyRow, ReviewRow, RunRow, StepRow
from bot.wiring import CLEANERS
from tests.support.bulletins import ROUTES, alerts_text, run_job
from tests.support.memory import EMAIL, POSTGRES, REDIS, MemoryScript
from tests.support.repos import make_repo, repository


@pytest.fixture
def team(clock, start_team, claude):
    claude.answer = MemoryScript()
    return start_team(ROUTES)


def clean(team):
    with team.engine.database.write() as session:
        session.execute(update(RunRow).values(undrawn=False))
    clean_up(team.engine, Coordinator(), CLEANERS)


def column(team, attribute):
    with team.engine.database.read() as session:
        return set(session.scalars(select(attribute)))


def test_silent_checks_go_but_the_next_still_covers_the_time_since_the_last(team, clock):
    silent = [run_job(team, "alerts"), run_job(team, "digest", "daily")]
    last = [
        run_job(team, "digest", "daily"),
        run_job(team, "digest", "weekly"),
        run_job(team, "alerts", channel="C2"),
    ]
    meeting, asked = team.meets(POSTGRES), run_job(team, "alerts", by="ana")
    clock.to("2026-03-06 09:00")
    spoke = run_job(team, "alerts")
    assert spoke.cards
    meeting.approve(POSTGRES)
    last += [run_job(team, "alerts"), run_job(team, "digest", "daily", go=False)]
    runs, kept = column(team, RunRow.id), [column(team, t.id) for t in (AuditRow, ReviewRow, CallRow)]
    clean(team)
    assert column(team, RunRow.id) == runs

    clock.to("2026-06-01 09:00")
    clean(team)
    assert runs - column(team, RunRow.id) == {run.id for run in silent}
    assert column(team, RunRow.id) >= {run.id for run in (*last, meeting, asked, spoke)}
    assert [column(team, t.id) for t in (AuditRow, ReviewRow, CallRow)] == kept
    assert alerts_text(team) is None


def test_only_a_long_finished_run_loses_its_replies_and_checkpoints(team, clock):
    finished, waiting, lately = (team.meets(one) for one in (POSTGRES, EMAIL, REDIS))
    finished.approve(POSTGRES)

    failed, given_up = (run_job(team, "digest", "daily", channel=one, go=False) for one in ("C1", "C2"))
    given_up.cancel()
    with team.engine.database.write() as session:
        session.add_all(CheckpointRow(run_id=run, key="k", body="{}") for run in column(team, RunRow.id))
        session.execute(update(StepRow).filter_by(run_id=failed.id).values(state="failed"))
    clock.to("2026-04-20 09:00")
    lately.approve(REDIS)
    clean(team)
    assert column(team, CheckpointRow.run_id) == {waiting.id, lately.id, failed.id}
    assert column(team, ReplyRow.run_id) == {waiting.id, lately.id}
    assert finished.card(POSTGRES).row.state == "approved"


def test_an_inbox_key_goes_once_nothing_could_repeat_it(team, clock):
    inbox = Inbox(team.engine.database)
    for key, day in (("old", "03-02"), ("unhandled", "03-02"), ("recent", "03-20")):
        clock.to(f"2026-{day} 09:00")
        inbox.put(key, "{}")
        if key != "unhandled":
            inbox.done(inbox.still_due(key))
    clock.to("2026-04-05 09:00")
    clean(team)
    assert [key for key in ("old", "unhandled", "recent") if inbox.has(key)] == ["unhandled", "recent"]


def age(folder, days):
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder, (time.time() - days * 86400,) * 2)
    return folder


def test_folders_go_when_nothing_has_used_them_and_never_while_a_checkout_is_open(tmp_path, home):
    source = make_repo(tmp_path / "project", {"a.txt": "one\n"})
    base = repository(source, home).latest()
    (used,) = (home / "repositories").glob("*/")
    stale, fresh = age(used / "dependencies/stale", 15), age(used / "dependencies/fresh", 13)
    unused, records = age(home / "repositories/unused", 31), age(home / "records/app", 400)
    age(used, 31)
    repository(source, home)
    with scratch(home / "benches") as bench:
        left = age(home / "benches/left-by-a-kill", 0)
        assert drop_unused(home) == 0
        assert (bench.exists(), left.exists()) == (True, False)
    assert drop_unused(home) == 2
    assert [one for one in (used, stale, fresh, unused, records) if one.exists()] == [used, fresh, records]
    assert list((home / "benches").iterdir()) == []

    age(used, 31)
    assert drop_unused(home) == 1
    assert repository(source, home).read(base.commit, "a.txt") == "one\n"
