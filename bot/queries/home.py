"""What one person's Home lists. The caller says which channels' words they may see."""

from collections.abc import Collection

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from agents.interfaces.memory import Origin
from bot.engine.run import Run
from bot.engine.unknown_kind import unknown_kind
from bot.queries.activity import stops
from bot.queries.entries import origin_of
from bot.routing import Routing
from bot.store.calls import midnight, spent
from bot.store.runs import held_in
from bot.store.tables import CallRow, LegRow, RecordRow, RunRow, StepRow


def stopped_steps(run: Run) -> list[StepRow]:
    query = stops(run.routing).with_only_columns(StepRow.id).where(StepRow.run_id == run.row.id)
    return [run.attempts[step] for step in sorted(run.session.scalars(query))]


def spent_today(session: Session, channels: Collection[str]) -> float:
    ours = exists().where(RunRow.id == CallRow.run_id, held_in(channels))
    return spent(session, CallRow.at >= midnight(), CallRow.settled.is_(True), ours)


def origin(session: Session, routing: Routing, run: int) -> Origin:
    """Return a run's origin, without loading the rest of the run."""
    name = session.scalar(select(LegRow.subject).filter_by(run_id=run).order_by(LegRow.id).limit(1))
    kind, body = session.execute(select(RecordRow.kind, RecordRow.body).filter_by(name=name)).one()
    subject = routing.kinds.get(kind) or unknown_kind(kind, note=False)
    return origin_of(session.get_one(RunRow, run), str(name), subject.model_validate(body))
