"""The polls of pull requests, prompts and CI do the same work however long the project's history is."""

import datetime as dt
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from bot.features.bugs.polling import poll_ci
from bot.features.prompts.polling import poll_prompts
from bot.features.pulls.following import follow_all
from bot.features.pulls.polling import poll_pull_requests
from bot.features.pulls.repository import WatchedRepository
from bot.features.ship.polling import poll_shipped
from bot.features.ship.updates import poll_local_branches
from bot.routes import ROUTING
from bot.store.tables import PullRow, RunRow
from tests.support.history import History
from tests.support.team_pulls import team_pull

pytestmark = pytest.mark.sqlite


@contextmanager
def instructions(database):
    """Count the instructions that SQLite runs, which grow with every row that it visits."""
    counted = []

    def start(connection, *_):
        connection.set_progress_handler(lambda: counted.append(1), 1)

    event.listen(database.engine, "checkout", start)
    yield counted
    event.remove(database.engine, "checkout", start)


def add_closed_pulls(database, numbers):
    with database.write() as session:
        for number in numbers:
            run = RunRow(channel="C1", started_by="ana", started_at=1, held=dt.date(2020, 1, 1))
            session.add(run)
            session.flush()
            session.add(
                PullRow(channel="C1", repo="acme/calc", number=number, run_id=run.id, gist="", open=False)
            )
            session.add(team_pull(number, state="merged"))


def check_for_room(engine):
    repository = WatchedRepository.of(engine, engine.settings.project("C1"), "calc")
    assert repository.has_room() and repository.has_room_for_outsider()


@pytest.mark.parametrize(
    "poll",
    [
        follow_all,
        poll_pull_requests,
        check_for_room,
        poll_prompts,
        poll_ci,
        poll_shipped,
        poll_local_branches,
    ],
)
def test_a_poll_does_not_visit_old_runs_or_closed_pull_requests(team_with, poll, caplog):
    engine = team_with({"triage_red_ci": True}, routes=ROUTING).engine
    follow_all(engine)
    costs = []
    for numbers in (range(1, 5), range(5, 200)):
        add_closed_pulls(engine.database, numbers)
        poll(engine)
        with instructions(engine.database) as counted:
            poll(engine)
        costs.append(len(counted))
    assert "Could not check" not in caplog.text
    assert 0 < costs[1] < costs[0] + 100


def test_the_poll_loads_no_shipped_run_whose_pull_request_was_never_sent(team):
    database = team.engine.database
    past = History(database, "C1")
    past.ship(past.requirement(past.meeting()), 7, repository="calc")
    statements = []
    event.listen(database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    poll_shipped(team.engine)
    assert len([sql for sql in statements if sql.startswith("SELECT")]) == 1
