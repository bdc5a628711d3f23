"""Reads a project's review cases: what people made of its agents' drafts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import ColumnElement, select

from agents.interfaces.cases import Case, Outcome
from agents.records import Record
from bot.engine import privacy
from bot.engine.core import Engine
from bot.engine.run import Check
from bot.store.tables import CaseRow


@dataclass(frozen=True)
class ProjectCases:
    engine: Engine
    channel: str
    outward: bool = False
    """As for `ProjectMemory`."""

    def latest(self, limit: int, agent: str | None = None) -> Sequence[Case]:
        channels = set(privacy.open_to(self.engine, self.channel))
        if self.outward and privacy.is_private(self.engine, self.channel):
            channels.discard(self.channel)
        return self._find(limit, CaseRow.channel.in_(channels), *([CaseRow.agent == agent] if agent else []))

    def corrections(self, limit: int) -> Sequence[Case]:
        by_a_model = CaseRow.prompt.is_not(None), CaseRow.meeting.is_not(None)
        return self._find(limit, CaseRow.channel == self.channel, CaseRow.outcome != "approved", *by_a_model)

    @property
    def _kinds(self) -> dict[str, type[Record]]:
        return {**self.engine.routing.kinds, Check.kind: Check}

    def _find(self, limit: int, *where: ColumnElement[bool]) -> list[Case]:
        query = select(CaseRow).where(CaseRow.stands, ~CaseRow.erased, CaseRow.kind.in_(self._kinds), *where)
        with self.engine.database.read() as session:
            return list(map(self._case, session.scalars(query.order_by(CaseRow.id.desc()).limit(limit))))

    def _case(self, row: CaseRow) -> Case:
        def read(body: dict[str, Any] | None) -> Record | None:
            return self._kinds[row.kind].model_validate(body) if body else None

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
            meeting=row.meeting,
        )
