from sqlalchemy import select

from agents.interfaces.activity import DAY
from bot.engine import waiting
from bot.engine.results import Outcome
from bot.store.tables import StepRow


def test_an_open_decision_says_that_one_of_its_steps_waits(team):
    team.opens(approved=False)
    run = team.run_of("EXP-001")
    run.decide("EXP-001", "approved", go=False)
    with team.engine.change(run.id) as loaded:
        step = loaded.session.scalars(select(StepRow).filter_by(run_id=run.id, state="queued")).first()
        waiting.postpone(step, Outcome("queued", "GitHub could not be reached."), DAY)
    assert "GitHub could not be reached. I will keep trying" in team.shows()
    team.settle()
    assert "keep trying" not in team.shows()
