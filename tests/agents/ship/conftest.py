from contextlib import ExitStack

import pytest

from bot.store import records
from tests.support.ship.model import scripted_ship
from tests.support.ship.plans import plan


@pytest.fixture
def approved(settings, claude, tmp_path):
    """A run whose plan has just been approved, and its scripted model."""
    with ExitStack() as stack:

        def approve(*tasks, revise=None, **how):
            ship, ship_model = stack.enter_context(scripted_ship(settings, claude, tmp_path / "app", **how))
            ship_model.will("planner", [("submit_plan", plan(*tasks))])
            run = ship()
            if revise:
                with run.engine.change(run.id) as state:
                    row = state.records["PLAN-001"]
                    records.revise(state.session, row, revise(state.read(row)), author=None)
            run.decide("PLAN-001", "approved", go=False)
            return run, ship_model

        yield approve
