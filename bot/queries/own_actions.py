"""Selects a person's actions, for their Home and for the lookup tools."""

import datetime as dt
from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, exists, func, select

from agents.records.minutes import Action
from bot.queries.activity import unsettled
from bot.queries.memory import IS_TRIAL
from bot.store.runs import held_in, is_dormant
from bot.store.tables import LegRow, RecordRow, RunRow


def open_actions_of(user: str, readable: Collection[str], joined: Collection[str]) -> Select[int]:
    """Select a person's open actions: the soonest due first, then the key ones, then the oldest."""
    due = func.coalesce(RecordRow.body["due"].as_string(), dt.date.max.isoformat())
    theirs = select(RecordRow.id).where(RecordRow.body["owner", "user"].as_string() == user)
    theirs = theirs.join(RunRow).where(*is_listed(readable, joined), *unsettled())
    return theirs.order_by(due, RecordRow.weight != "key", RecordRow.id)


def is_listed(readable: Collection[str], joined: Collection[str]) -> list[ColumnElement[bool]]:
    """Return the conditions for an action that its owner is shown.

    Those that nobody has approved are listed only from the channels that they have `joined`.
    """
    stands = RecordRow.kind == Action.kind, RecordRow.state.in_(("open", "approved"))
    return [
        *stands,
        held_in(readable),
        (RecordRow.state == "approved") | (is_put_to_owner() & held_in(joined)),
    ]


def is_put_to_owner() -> ColumnElement[bool]:
    """An older meeting's undecided actions were never put to their owners, and would bury the rest."""
    return (~RunRow.before_recaps | RecordRow.assigned_by.is_not(None)) & ~is_from_trial() & ~is_dormant()


def is_from_trial() -> ColumnElement[bool]:
    return exists().where(LegRow.id == RecordRow.leg_id, IS_TRIAL)
