"""A requirement changes while it is being shipped."""

import pytest

from bot.cli import terminal
from bot.engine.run import Refused
from bot.features.ship import runs
from bot.features.ship.runs import replan
from bot.features.ship.tasks import task_from
from bot.settings import Config
from bot.store.tables import RunRow
from tests.support.meeting import AUDITED, TIMELY
from tests.support.runs import Driver, upload
from tests.support.ship.jobs import PYTHON, branches, subjects
from tests.support.ship.model import ScriptedModel
from tests.support.threads import thread
from tests.support.tools import need

SLOWER = "The export must finish within 90 seconds."


@pytest.fixture
def ship_model(claude, script):
    ship_model = ScriptedModel()
    claude.answer = lambda r: ship_model(r) if r.tools or r.title == "ClarifierReply" else script(r)
    ship_model.will("planner", PYTHON.plan(), PYTHON.plan())
    return ship_model


@pytest.fixture
def meeting(settings, folder, ship_model):
    need("bwrap", "bubblewrap")
    project = {"channels": ["C1"], "repositories": {"app": {"path": folder}}}
    config = Config.model_validate({"projects": {"app": project}})
    with terminal.engine_for(settings.model_copy(update={"config": config})) as engine:
        meeting = upload(engine)
        meeting.decide(TIMELY, "approved", by="bo")
        yield meeting


def ship(meeting, words="REQ-001", go=True):
    row, engine = RunRow(channel="C1", started_by="cy", state="active"), meeting.engine
    return Driver(engine, runs.ship(engine, row, task_from(engine, "C1", words)).id, go)


def notices(run):
    with run.engine.view(run.id) as rows:
        return [str(part.message.blocks) for name, part in thread(rows).items() if name.startswith("stale")]


@pytest.mark.long
def test_an_edit_holds_the_work_at_once_and_it_can_be_planned_again(meeting, ship_model, folder):
    run = ship(meeting, "REQ-001 and keep it small")
    run.decide("PLAN-001", "approved", by="dee", go=False)
    meeting.edit(TIMELY, text=SLOWER)
    assert run.steps["implementer task 1"] == "skipped"
    (notice,) = notices(run)
    assert all(part in notice for part in ("REQ-001 was revised", "'cy'", "'dee'", "SHIP-001, PLAN-001"))
    assert "replan" not in notice
    with pytest.raises(Refused, match="nothing newer"):
        replan(run.engine, run.id, "cy")

    meeting.decide(SLOWER, "approved")
    assert "Plan again from REQ-001" in notices(run)[0]
    assert branches(folder) == []
    replan(run.engine, run.id, "cy")
    run.drain()
    assert all(part in ship_model.requests["planner"][-1].user for part in (SLOWER, "keep it small"))
    assert (run.card("PLAN-001").row.state, notices(run), branches(folder)) == ("open", [], [])
    run.decide("PLAN-001", "approved")
    assert len(subjects(folder)) == 1


def test_a_withdrawal_stops_planning_until_it_is_undone(meeting, ship_model):
    run = ship(meeting, go=False)
    meeting.decide(TIMELY, "rejected")
    run.drain()
    assert (run.steps, ship_model.requests["clarifier"]) == ({"base_checker": "skipped"}, [])
    assert "REQ-001 was withdrawn" in notices(run)[0]
    meeting.decide(TIMELY, "reopened")
    meeting.decide(TIMELY, "approved")
    run.drain()
    assert (run.card("PLAN-001").warnings, notices(run)) == ((), [])


def test_a_change_to_another_requirement_holds_nothing(meeting):
    run = ship(meeting, go=False)
    meeting.decide(AUDITED, "approved")
    meeting.decide(AUDITED, "rejected")
    assert (run.steps, notices(run), notices(meeting)) == ({"base_checker": "queued"}, [], [])


def test_a_requirement_whose_edit_is_not_approved_cannot_be_shipped(meeting):
    meeting.edit(TIMELY, text=SLOWER)
    with pytest.raises(Refused, match="waits for approval"):
        ship(meeting)
