"""Counting records, and what keeps a large project quick."""

import pytest
from sqlalchemy import event, func, select, update

from agents.records import Person
from agents.records.ticket import Ticket
from bot.features.actions.own_actions import just_done, open_actions
from bot.features.ship.slack.home import running_ships
from bot.features.tracing import board
from bot.queries import home
from bot.queries.activity import waits
from bot.queries.counts import tally
from bot.queries.memory import ProjectMemory
from bot.slack.home.tab import outdated_homes
from bot.store.tables import RecordRow, StepRow
from evals.speed import history
from tests.support.runs import Driver


def test_each_record_is_counted_once_under_its_status(database, past):
    meeting, hidden = past.meeting(), past.meeting(channel="C2")
    past.requirement(meeting, "New.", supersedes=past.requirement(meeting))
    for where in (meeting, hidden):
        past.decision(where, state="rejected")
        past.decision(where)
    for key, status, done in (("T-1", "To Do", False), ("T-1", "Done", True), ("T-2", "To Do", False)):
        past.ticket("REQ-002", key, status, done)
    for number, status in enumerate(("merged", "closed", None), 1):
        past.ship("REQ-002", number, status)
    with database.read() as session:
        assert tally(session, ["C1"], ["C1", "C2"]) == {
            "Requirements": {"approved": 1, "replaced": 1},
            "Decisions": {"approved": 2, "rejected": 1},
            "Tickets": {"open": 1, "done": 1},
            "Pull requests": {"open": 1, "merged": 1, "dropped": 1},
        }


@pytest.mark.sqlite
def test_no_query_of_homes_scans_the_records(engine, database):
    history.write(database, 2_000, "C1", "1.1", [Person(name="Ana", user="ana")])
    asked = []
    event.listen(database.engine, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
    with database.read() as session:
        assert abs(session.scalar(select(func.max(RecordRow.id))) - 2_000) < 100
        asked.clear()
        assert len(session.execute(waits(engine.routing, ["C1"])).all()) == history.UNREVIEWED
        assert len(open_actions(session, "ana", ["C1"], 10).first) == 10
        just_done(session, "ana", ["C1"], 3)
        running_ships(session, engine.routing, ["C1"])
        home.spent_today(session, ["C1"])
        tally(session, ["C1"], ["C1"])
        explain = session.connection().exec_driver_sql
        steps = [
            row[3] for sql, values in list(asked) for row in explain(f"EXPLAIN QUERY PLAN {sql}", values)
        ]
    assert [step for step in steps if step.startswith(("SCAN records", "SCAN reviews", "SCAN calls"))] == []


@pytest.mark.sqlite
def test_looking_for_outdated_homes_scans_only_the_homes(database):
    with database.read() as session:
        sql = outdated_homes().compile(database.engine, compile_kwargs={"literal_binds": True})
        steps = [row[3] for row in session.connection().exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}")]
    (on_runs,) = [step for step in steps if " runs " in f"{step} "]
    assert on_runs.startswith("SEARCH runs") and "PRIMARY KEY" in on_runs


def test_reading_records_takes_no_query_for_each_record(engine, database):
    history.write(database, 1_000, "C1", "1.1", [Person(name="Ana", user="ana")])
    asked = []
    event.listen(database.engine, "before_cursor_execute", lambda *call: asked.append(call[2]))
    assert len(ProjectMemory(engine, "C1").approved(Ticket)) > 50
    assert len(asked) < 20


def test_reports_follow_each_change_and_drop_what_they_must_not_show(engine, past):
    def poll():
        board.refresh_all(engine)
        return str([view.record for view in Driver(engine, board.find(engine, "C1").id).cards])

    ours = past.meeting()
    past.ticket(past.requirement(past.meeting(channel="C2"), "Zeppelins."), "TASK-1")
    assert "Zeppelins" in poll()
    past.requirement(ours, "Blimps.")
    assert "Blimps" in poll()
    run = Driver(engine, board.find(engine, "C1").id)
    run.decide(run.cards[0].row.name, "rejected")
    assert "This report is stopped" in poll()
    engine.frontend.with_guests.add("C1")
    # The guest comes while the reports are being worked out.
    for was, now in (("done", "running"), ("running", "done")):
        with engine.database.write() as session:
            session.execute(update(StepRow).filter_by(state=was).values(state=now))
        if now == "running":
            board.refresh_all(engine)
    assert "Zeppelins" not in poll()
