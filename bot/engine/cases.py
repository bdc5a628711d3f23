"""Reads a project's cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import func, select

from agents.cases import Case, Outcome
from agents.records import Record
from bot.engine.core import Engine
from bot.store.tables import CaseRow, RunRow


@dataclass(frozen=True)
class ProjectCases:
    engine: Engine
    channel: str

    def latest(self, limit: int, agent: str | None = None) -> Sequence[Case]:
        channels, kinds = self.engine.settings.project(self.channel).channels, self.engine.routing.kinds
        last = select(func.max(CaseRow.id)).where(CaseRow.channel.in_(channels)).group_by(CaseRow.record)
        query = select(CaseRow).where(CaseRow.id.in_(last), CaseRow.kind.in_(kinds))
        query = (query.filter_by(agent=agent) if agent else query).join(RunRow)
        with self.engine.database.read() as session:
            rows = session.scalars(
                query.where(RunRow.state != "forgotten").order_by(CaseRow.id.desc()).limit(limit)
            )
            return [self._case(row) for row in rows]

    def _case(self, row: CaseRow) -> Case:
        def read(body: dict[str, Any] | None) -> Record | None:
            return self.engine.routing.kinds[row.kind].model_validate(body) if body else None

        return Case(
            id=row.record,
            run=row.run_id,
            step=row.step_id,
            own=row.channel == self.channel,
            agent=row.agent,
            prompt=row.prompt,
            outcome=cast(Outcome, row.outcome),
            drafted=read(row.drafted),
            kept=read(row.kept),
            reason=row.reason,
            at=row.at,
        )
