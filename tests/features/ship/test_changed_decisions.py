"""People change their minds in the middle of a ship, and nothing is pushed that they would not expect."""

import pytest

from tests.support.ship.jobs import blocker, branches, fix, subjects
from tests.support.ship.model import ship_engine

pytestmark = pytest.mark.long


@pytest.fixture
def run(settings, folder, ship_model):
    with ship_engine(settings, folder) as ship:
        yield ship()


def test_work_goes_on_once_what_it_rests_on_is_reopened(run, folder):
    run.decide("PLAN-001", "approved", go=False)
    run.decide("UND-001", "rejected")
    assert run.steps["implementer task 1"] == "skipped"
    run.decide("UND-001", "reopened")
    assert len(subjects(folder)) == 1


def test_a_blocker_that_is_reopened_is_fixed_after_all(run, ship_model, folder):
    ship_model.will("reviewer", blocker("It overflows."))
    ship_model.will("implementer", fix(1))
    run.decide("PLAN-001", "approved", go=False)
    for step in ("implementer task 1", "reviewer round 1"):
        run.advance(step)
    run.decide("FND-001", "rejected", go=False)
    run.decide("FND-001", "reopened")
    assert len(subjects(folder)) == 2


def test_a_fix_that_changes_nothing_is_a_warning_on_the_pull_request(run, ship_model, folder):
    ship_model.will("reviewer", blocker("It overflows."))
    ship_model.will("implementer", [("finish", {"files": [], "note": "I could not."})])
    run.decide("PLAN-001", "approved")
    assert "The fix changed nothing. The implementer says: I could not." in run.card("PR-001").warnings
    assert branches(folder) == []
