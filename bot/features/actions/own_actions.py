"""Finds a person's open actions, and those that they have just closed, in the channels that they may read."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY, Limited
from agents.records.minutes import Action, Closure
from bot.queries.own_actions import is_listed, open_actions_of
from bot.store.runs import held_in
from bot.store.tables import RecordRow, ReviewRow, RunRow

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
    ids = session.scalars(open_actions_of(user, channels, joined)).all()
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
        if row := session.scalar(closed.where(*is_listed(channels, joined))):
            actions.append(OwnAction(row, Action.model_validate(row.body), closure))
    return actions
