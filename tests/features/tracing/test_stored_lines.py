"""The reports' stored lines follow each change, and only those that it reaches are made again."""

from sqlalchemy import select

from agents.records.requirement import Requirement
from agents.reports.lines import lines
from agents.reports.work import on_record
from bot.queries.reports import ProjectReports
from bot.store.tables import RecordRow, ReportLineRow
from tests.support.runs import Driver


def stored(engine):
    with engine.database.read() as session:
        return session.scalars(select(ReportLineRow)).all()


def caught_up(engine):
    ProjectReports(engine, "C1").catch_up()
    return stored(engine)


def test_the_lines_after_each_change_are_those_of_the_whole_project(engine, past, memory):
    first, second = past.meeting(), past.meeting(channel="C2", day=5)
    changes = [
        lambda: past.requirement(first, days_ago=30),
        lambda: past.requirement(second, "Again.", repeats="REQ-001"),
        lambda: past.ticket("REQ-001", "TASK-1"),
        lambda: past.ship("TKT-001", 7),
        # Another task's record of the same pull request takes the first one's place.
        lambda: past.ship(past.requirement(second, "Other."), 7, "merged"),
        lambda: past.edit("REQ-001", "Exports finish in a second."),
        lambda: past.requirement(past.meeting(day=6), "Newer.", supersedes="REQ-001"),
        lambda: past.review("REQ-003", "rejected"),
    ]
    seen = [[]]
    for change in changes:
        change()
        whole = lines(on_record(memory.find()), engine.settings.project("C1").has)
        now, expected = (
            sorted((one.list, one.about, one.rank, one.label, one.text, one.since) for one in some)
            for some in (caught_up(engine), whole)
        )
        assert now == expected != seen[-1]
        seen.append(now)


def test_a_change_leaves_the_lines_of_unlinked_meetings_alone(engine, past):
    past.requirement(past.meeting(), "Ours.")
    other = past.meeting()
    before = {(line.id, line.about) for line in caught_up(engine)}
    with engine.database.write() as session:
        session.get(ReportLineRow, min(before)[0]).text = "Not made again."
    past.requirement(other, "Theirs.")
    after = caught_up(engine)
    assert {line.about for line in after} == {"REQ-001", "REQ-002"}
    assert "Not made again." in [line.text for line in after]


def test_forgetting_a_meeting_takes_its_quote_out_of_another_meetings_line_at_once(engine, past):
    past.add(past.meeting(), Requirement(text="Typed in.", type="functional"), "requirement_extractor")
    repeat = past.requirement(past.meeting(), "Zeppelins.", repeats="REQ-001")
    assert "Zeppelins" in str([line.text for line in caught_up(engine)])
    past.review(repeat, "rejected")
    with engine.database.read() as session:
        meeting = session.scalar(select(RecordRow.run_id).filter_by(name=repeat))
    Driver(engine, meeting, go=False).forget()
    assert "Zeppelins" not in str([line.text for line in stored(engine)])
    assert "Typed in." in ProjectReports(engine, "C1").listed("matrix").first[0]
