"""When a project gets its reports, what they say, and how they are kept up."""

import json

import pytest
from sqlalchemy import select

from agents.records.board import Report
from bot.features.tracing import board
from bot.slack import blocks as b
from bot.store import runs
from bot.store.tables import RecordRow, RevisionRow
from tests.support.runs import Driver
from tests.support.threads import thread


@pytest.fixture
def poll(engine):
    """Gives the reports by their headings, or None if there is no board."""

    def poll():
        board.refresh_all(engine)
        if row := board.find(engine, "C1"):
            return {view.record.plural: view for view in Driver(engine, row.id).cards}
        return None

    return poll


def messages(engine):
    with engine.view(board.find(engine, "C1").id) as run:
        return {name: part.message for name, part in thread(run).items()}


def text(view):
    return "\n".join((view.record.headline, *view.record.rows))


@pytest.mark.parametrize("news", ["filed", "shipped", "quiet"])
def test_there_is_no_board_until_there_is_something_to_report(past, poll, news):
    meeting = past.meeting()
    past.ticket(past.requirement(meeting), state="open")
    past.requirement(meeting, type="goal", days_ago=30)
    past.ship(past.requirement(meeting))
    assert poll() is None
    if news == "filed":
        past.ticket("REQ-003", "TASK-1")
    elif news == "shipped":
        past.pull("PLAN-001", 7)
    else:
        past.requirement(meeting, days_ago=14)
    assert set(poll()) == {"Traceability", "Work breakdown", *["Gone quiet"] * (news == "quiet")}


def test_the_reports_put_gaps_and_work_under_way_first(past, poll):
    meeting = past.meeting()
    past.ship(past.ticket(past.requirement(meeting, "One."), "TASK-1", "Done", done=True), 7, "merged")
    past.requirement(meeting, "Two.")
    past.ship(past.ticket(past.requirement(meeting, "Three."), "TASK-2", "In Progress"), 8)
    past.adr(past.decision(meeting), "ADR-0004")
    past.requirement(meeting, "A secret draft.", state="open")
    reports = poll()
    matrix, breakdown = reports["Traceability"].record, reports["Work breakdown"].record
    assert (matrix.headline, matrix.counts) == ("1 of 4 has a gap.", ("no ticket: 1",))
    assert matrix.rows[:2] == (
        "REQ-002  Two.\n“Well, Two.” — Ana Ruiz, MTG-001\n⚠️ REQ-002 has no ticket.",
        "REQ-001  One.\n“Well, One.” — Ana Ruiz, MTG-001\n"
        "Ticket: TASK-1 (Done) → Plan: PLAN-001 → Pull request: acme/api#7 (merged)",
    )
    assert matrix.rows[-1].endswith("ADR: ADR-0004")
    assert (breakdown.headline, breakdown.rows) == (
        "1 of 3 done.",
        (
            "REQ-003  Three.\nIn review · TASK-2 (In Progress) · acme/api#8",
            "REQ-002  Two.\nNot started",
            "REQ-001  One.\nDone · TASK-1 (Done) · acme/api#7 (merged)",
        ),
    )


def test_work_on_an_earlier_wording_is_not_counted_as_done(past, poll):
    past.ship(past.requirement(past.meeting()), 7, "merged")
    assert poll()["Work breakdown"].record.headline == "1 of 1 done."
    past.edit("REQ-001", "Exports finish in a second.")
    past.review("REQ-001", "approved")
    assert "Not started · acme/api#7 (merged, stale)" in text(poll()["Work breakdown"])


def test_a_board_is_renewed_only_after_a_change_and_redrawn_only_if_it_differs(engine, past, poll):
    meeting = past.meeting()
    past.ticket(past.requirement(meeting), "TASK-1")
    poll()
    version, drawn = board.find(engine, "C1").version, messages(engine)
    poll()
    assert board.find(engine, "C1").version == version
    past.requirement(meeting, state="open")
    poll()
    assert board.find(engine, "C1").version > version
    assert messages(engine) == drawn
    past.place("TKT-001", "TASK-1", "https://x.example", "In Progress")
    assert "TASK-1 (In Progress)" in text(poll()["Work breakdown"])


def test_what_is_no_longer_quiet_is_no_longer_listed(past, poll):
    past.requirement(past.meeting(), days_ago=20)
    assert "REQ-001 has had no ticket or mention since" in text(poll()["Gone quiet"])
    past.ticket("REQ-001", "TASK-1")
    assert text(poll()["Gone quiet"]) == "Nothing is quiet any more."


def test_the_board_goes_where_there_are_no_guests_and_is_no_meeting(engine, past, poll):
    engine.frontend.with_guests.add("C1")
    past.ticket(past.requirement(past.meeting()), "TASK-1")
    past.meeting(channel="C2")
    poll()
    assert board.make(engine, "C1", "bo").channel == "C2"
    with engine.database.read() as session:
        assert (len(runs.boards(session)), len(runs.recent(session, ["C1", "C2"], 9))) == (1, 2)
        assert runs.of_subject(session, "C2", "BRD-001") is None


def test_once_a_guest_joins_no_report_keeps_another_channels_records(engine, past, poll):
    past.requirement(past.meeting(), "Ours.")
    past.ticket(past.requirement(past.meeting(channel="C2"), "Zeppelins."), "TASK-1")
    reports, run = poll(), Driver(engine, board.find(engine, "C1").id)
    assert all("Zeppelins" in text(view) for view in reports.values())
    run.decide(reports["Traceability"].row.name, "rejected")
    run.decide(reports["Work breakdown"].row.name, "approved")
    engine.frontend.with_guests.add("C1")
    assert "Ours" in text(poll()["Work breakdown"])
    assert "only its own records" in str(messages(engine))
    with engine.database.read() as session:
        kept = session.scalars(select(RevisionRow.body).join(RecordRow).filter_by(run_id=run.id)).all()
    assert "Zeppelins" not in str(messages(engine)) + json.dumps(kept)
    run.decide(reports["Traceability"].row.name, "reopened")
    assert "Ours" in text(poll()["Traceability"])


def test_the_reports_keep_nothing_of_a_forgotten_record(engine, past, poll):
    past.ticket(past.requirement(past.meeting(), "Ours."), "TASK-1")
    past.requirement(past.meeting(), "Zeppelins.")
    assert "Zeppelins" in text(poll()["Work breakdown"])
    with engine.database.read() as session:
        meeting = session.scalar(select(RecordRow.run_id).filter_by(name="REQ-002"))
    past.review("REQ-002", "rejected")
    Driver(engine, meeting, go=False).forget()
    poll()
    with engine.database.read() as session:
        assert "Zeppelins" not in json.dumps(session.scalars(select(RevisionRow.body)).all())
    assert "Zeppelins" not in str(messages(engine))


def test_a_long_report_fits_a_card_and_a_modal_and_says_what_is_left_out():
    report = Report.of("Many.", (), [f"REQ-{n} {'x' * 900}" for n in range(500)])
    card, document = report.card(), report.document()
    assert b.size([card.points]) < 5_000
    assert card.points[-1] == f"and {501 - len(card.points)} more: press Read it all"
    assert len(document) < 61_000
    assert f"{500 - document.count('x' * 900)} more do not fit" in document
    assert Report.of("Few.", (), ["REQ-1"]).document() is None
