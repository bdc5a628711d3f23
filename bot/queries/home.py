"""What one person's Home lists. The caller says which channels' words they may see."""

import datetime as dt
import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY, Limited
from agents.interfaces.memory import Origin
from agents.records.minutes import Action, Closure
from bot.engine.budget import midnight, spent
from bot.engine.run import Run
from bot.engine.unknown_kind import unknown_kind
from bot.queries.activity import still_open, stops
from bot.queries.entries import origin_of
from bot.routing import Routing
from bot.store.runs import held_in
from bot.store.tables import CallRow, LegRow, RecordRow, ReviewRow, RunRow, StepRow

UNDO_FOR = DAY


@dataclass(frozen=True)
class OwnAction:
    """One of a person's actions, with the card that closed it if they have pressed Done."""

    row: RecordRow
    action: Action
    closure: RecordRow | None = None


def open_actions(session: Session, user: str, channels: Collection[str], limit: int) -> Limited[OwnAction]:
    """Return a person's open actions: the soonest due first, then the oldest."""
    due = func.coalesce(RecordRow.body["due"].as_string(), dt.date.max.isoformat())
    theirs = still_open(Action, user).join(RunRow).where(held_in(channels))
    ids = session.scalars(theirs.order_by(due, RecordRow.id)).all()
    rows = (session.get_one(RecordRow, number) for number in ids[:limit])
    return Limited([OwnAction(row, Action.model_validate(row.body)) for row in rows], len(ids))


def just_done(session: Session, user: str, channels: Collection[str], limit: int) -> list[OwnAction]:
    """Return the actions that a person has lately pressed Done on, latest first."""
    reviews = select(ReviewRow.record_id).filter_by(by=user).where(ReviewRow.at > time.time() - UNDO_FOR)
    query = select(RecordRow).filter_by(author=user, step_id=None, state="approved").join(RunRow)
    query = query.where(
        RecordRow.id.in_(reviews), RecordRow.kind.concat("") == Closure.kind, held_in(channels)
    )
    actions = []
    for closure in sorted(session.scalars(query).unique(), key=lambda row: -row.reviews[-1].at)[:limit]:
        row = session.scalar(select(RecordRow).filter_by(name=closure.body["item"], state="approved"))
        if row and row.kind == Action.kind:
            actions.append(OwnAction(row, Action.model_validate(row.body), closure))
    return actions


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
