"""Finds a person's open actions, and those that they have just closed, in the channels that they may read."""

import datetime as dt
import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY, Limited
from agents.records.minutes import Action, Closure
from bot.queries.activity import unsettled
from bot.queries.memory import IS_TRIAL
from bot.store.runs import held_in
from bot.store.tables import LegRow, RecordRow, ReviewRow, RunRow

UNDO_FOR = DAY


@dataclass(frozen=True)
class OwnAction:
    """One of a person's actions, with the card that closed it if they have pressed Done."""

    row: RecordRow
    action: Action
    closure: RecordRow | None = None


def open_actions(
    session: Session, user: str, channels: Collection[str], limit: int, joined: Collection[str] = ()
) -> Limited[OwnAction]:
    """Return a person's open actions: the soonest due first, then the key ones, then the oldest.

    Those that nobody has approved are listed only from the channels that they have `joined`.
    """
    due = func.coalesce(RecordRow.body["due"].as_string(), dt.date.max.isoformat())
    theirs = select(RecordRow.id).where(RecordRow.body["owner", "user"].as_string() == user)
    theirs = theirs.join(RunRow).where(*_listed(channels, joined), *unsettled())
    ids = session.scalars(theirs.order_by(due, RecordRow.weight != "key", RecordRow.id)).all()
    rows = (session.get_one(RecordRow, number) for number in ids[:limit])
    return Limited([OwnAction(row, Action.model_validate(row.body)) for row in rows], len(ids))


def just_done(
    session: Session, user: str, channels: Collection[str], limit: int, joined: Collection[str] = ()
) -> list[OwnAction]:
    """Return the actions that a person has lately pressed Done on, latest first."""
    reviews = select(ReviewRow.record_id).filter_by(by=user).where(ReviewRow.at > time.time() - UNDO_FOR)
    query = select(RecordRow).filter_by(author=user, step_id=None, state="approved").join(RunRow)
    query = query.where(
        RecordRow.id.in_(reviews), RecordRow.kind.concat("") == Closure.kind, held_in(channels)
    )
    actions = []
    for closure in sorted(session.scalars(query).unique(), key=lambda row: -row.reviews[-1].at)[:limit]:
        closed = select(RecordRow).filter_by(name=closure.body["item"]).join(RunRow)
        if row := session.scalar(closed.where(*_listed(channels, joined))):
            actions.append(OwnAction(row, Action.model_validate(row.body), closure))
    return actions


def _listed(readable: Collection[str], joined: Collection[str]) -> list[ColumnElement[bool]]:
    """Return the conditions for an action that its owner is shown.

    An older meeting's undecided ones were never put to their owners, and would bury the rest.
    """
    trial = exists().where(LegRow.id == RecordRow.leg_id, IS_TRIAL)
    asked = (~RunRow.before_recaps | RecordRow.assigned_by.is_not(None)) & ~trial & held_in(joined)
    stands = RecordRow.kind == Action.kind, RecordRow.state.in_(("open", "approved"))
    return [*stands, held_in(readable), (RecordRow.state == "approved") | asked]
