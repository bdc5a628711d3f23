from contextlib import ExitStack

import pytest

from tests.support.ship.model import scripted_ship
from tests.support.ship.plans import plan


@pytest.fixture
def approved(settings, claude, tmp_path):
    """A run whose plan has just been approved, and its scripted model."""
    with ExitStack() as stack:

        def approve(*tasks, **how):
            ship, ship_model = stack.enter_context(scripted_ship(settings, claude, tmp_path / "app", **how))
            ship_model.will("planner", [("submit_plan", plan(*tasks))])
            run = ship()
            run.decide("PLAN-001", "approved", go=False)
            return run, ship_model

        yield approve
