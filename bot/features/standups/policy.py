"""Erases the blockers that were raised in a forgotten summary, from later summaries too."""

from sqlalchemy import select

from agents.records.standup import RollCall
from bot.engine.core import Engine
from bot.engine.policy import Policy
from bot.features.standups import blockers, summaries
from bot.store.tables import BlockerRow


class RollCallPolicy(Policy):
    kinds = (RollCall,)

    def after_forget(self, engine: Engine, run_id: int) -> None:
        with engine.view(run_id) as run:
            day, channel = RollCall.model_validate(run.subject.body).day, run.row.channel
        with engine.database.write() as session:
            for blocker in session.scalars(select(BlockerRow).filter_by(channel=channel, day=day)).all():
                blockers.take_back(session, blocker)
        summaries.refresh_since(engine, channel, day)
