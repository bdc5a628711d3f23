"""Stores the progress of a step's tool loop, gives it the thread's replies, and tells it when to stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from bot.engine.core import Engine
from bot.store.tables import CheckpointRow, RunRow, SteerRow, StepRow


@dataclass(frozen=True)
class StepCheckpoint:
    engine: Engine
    step: StepRow
    steerable: bool = True
    resumable: bool = True

    def load(self, key: str) -> str | None:
        with self.engine.database.read() as session:
            return session.scalar(select(CheckpointRow.body).filter_by(run_id=self.step.run_id, key=key))

    def save(self, key: str, body: str) -> None:
        if not self.resumable:
            return
        with self.engine.database.write() as session:
            if session.get_one(RunRow, self.step.run_id).state != "forgotten":
                session.merge(CheckpointRow(run_id=self.step.run_id, key=key, body=body))

    def discard(self, key: str) -> None:
        with self.engine.database.write() as session:
            session.execute(delete(CheckpointRow).filter_by(run_id=self.step.run_id, key=key))

    def steering(self) -> Sequence[str]:
        query = select(SteerRow.text).filter_by(run_id=self.step.run_id, for_card=False)
        with self.engine.database.read() as session:
            return session.scalars(query.order_by(SteerRow.id)).all() if self.steerable else ()

    def alive(self) -> bool:
        with self.engine.database.read() as session:
            state = session.scalar(select(StepRow.state).filter_by(id=self.step.id))
        return state == "running" and not self.engine.closing.is_set()
