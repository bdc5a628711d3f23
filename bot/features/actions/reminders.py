"""Decides whom to remind of which actions, and remembers that, so that nobody gets two reminders in a day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from agents.records.minutes import Action
from bot.engine.core import Engine
from bot.events.timetable import DAYS
from bot.queries.activity import still_open
from bot.queries.undated import DAY, WEEK, UndatedActions, is_undated
from bot.store import schedules
from bot.store.tables import RecordRow, ReminderRow, RunRow

GIVE_UP = 3 * WEEK
"""How long after an action comes up its owner is reminded, once a week. Older ones are left to Home."""
EXPIRY = 2 * WEEK
"""After this, a reminder loses its words and its rows, and so need not be kept up to date for ever."""


@dataclass(frozen=True)
class Candidate:
    """An open key action that has come up, or is about to."""

    name: str
    run: int
    channel: str
    day: dt.date
    dated: bool


def candidates(session: Session) -> dict[str, list[Candidate]]:
    """Return them by owner, the oldest first, with a day to spare for the owners' time zones."""
    first, last = _utc_today() - GIVE_UP, _utc_today() + DAY
    due, owner = RecordRow.body["due"].as_string(), RecordRow.body["owner", "user"].as_string()
    query = still_open(Action).join(RunRow).with_only_columns(RecordRow, RunRow.channel, owner, due)
    query = query.where(RecordRow.weight == "key", owner.is_not(None), RunRow.state != "forgotten")
    query = query.where(due.between(first.isoformat(), last.isoformat()) | is_undated(last))
    found, undated = defaultdict(list), UndatedActions(session, last)
    for row, channel, user, date in session.execute(query.order_by(RecordRow.id)).unique().all():
        day = dt.date.fromisoformat(date) if date else undated.comes_up(row)
        if first <= day <= last:
            found[user].append(Candidate(row.name, row.run_id, channel, day, dated=bool(date)))
    return found


def owed(session: Session, user: str, among: Sequence[Candidate], today: dt.date) -> list[Candidate]:
    """Return the actions for a person's reminder today. There are none if they have had it."""
    latest = select(ReminderRow.action, func.max(ReminderRow.day)).filter_by(user=user)
    reminded = dict(session.execute(latest.group_by(ReminderRow.action)).all())
    if any(day >= today for day in reminded.values()):
        return []
    return [
        one
        for one in among
        if one.day <= today < one.day + GIVE_UP
        if reminded.get(one.name, dt.date.min) < max(one.day, today - WEEK + DAY)
        # The channel's digest notifies the owners of actions that are due.
        if not (one.dated and DAYS[today.weekday()] in schedules.digest_days(session, one.channel))
    ]


def add(engine: Engine, user: str, actions: Sequence[Candidate], today: dt.date, conversation: str) -> None:
    """Store a reminder, unless another worker just has."""
    with engine.database.write() as session:
        session.add_all(
            ReminderRow(user=user, day=today, action=one.name, run_id=one.run, conversation=conversation)
            for one in owed(session, user, actions, today)
        )


def outdated(session: Session) -> Sequence[tuple[str, dt.date]]:
    """Return the reminders that are still to be sent, that have expired, or whose meetings have changed."""
    version = select(RunRow.version).filter_by(id=ReminderRow.run_id).scalar_subquery()
    behind = ReminderRow.drawn.is_distinct_from(version) | (ReminderRow.day < _utc_today() - EXPIRY)
    query = select(ReminderRow.user, ReminderRow.day).where(behind).distinct()
    return [(user, day) for user, day in session.execute(query)]


def has_expired(day: dt.date) -> bool:
    return day < _utc_today() - EXPIRY


def rows_of(session: Session, user: str, day: dt.date) -> Sequence[ReminderRow]:
    query = select(ReminderRow).filter_by(user=user, day=day)
    return session.scalars(query.order_by(ReminderRow.run_id.desc(), ReminderRow.action)).all()


def note_drawn(engine: Engine, user: str, day: dt.date, versions: dict[int, int]) -> None:
    with engine.database.write() as session:
        for run, version in versions.items():
            session.execute(
                update(ReminderRow).filter_by(user=user, day=day, run_id=run).values(drawn=version)
            )


def remove(engine: Engine, user: str, day: dt.date) -> None:
    with engine.database.write() as session:
        session.execute(delete(ReminderRow).filter_by(user=user, day=day))


def _utc_today() -> dt.date:
    return dt.datetime.now(dt.UTC).date()
