"""The day on which an action with no date comes up: before its series' next meeting, or after a week."""

import datetime as dt
import re
from itertools import pairwise
from statistics import median_low

from sqlalchemy import ColumnElement, and_, select
from sqlalchemy.orm import Session

from agents.records.meeting import Meeting
from agents.text.dates import WEEKDAYS
from bot.store import schedules
from bot.store.tables import LegRow, RecordRow, RunRow

DAY, WEEK = dt.timedelta(1), dt.timedelta(7)
LONGEST_GAP = 5 * WEEK
"""Meetings that are further apart than this have no rhythm."""
GAPS = 3
LOOK_BACK = 9 * WEEK
"""An older meeting's actions never come up, so that neither an upgrade nor an import of old calls nags."""
AFTER_UPLOAD = 2 * DAY
"""Its owner has only just been told of it."""


def is_undated(today: dt.date) -> ColumnElement[bool]:
    """Match the actions with no date that may come up. The query must join their runs."""
    return and_(RecordRow.body["due"].as_string().is_(None), RunRow.held >= today - LOOK_BACK)


class UndatedActions:
    """Works out when undated actions come up, looking at each meeting's series once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._days: dict[int, dt.date] = {}

    def comes_up(self, action: RecordRow) -> dt.date:
        """Return the day for an approved action. It is after the approval, so that its digest has it."""
        if action.run_id not in self._days:
            run = self._session.get_one(RunRow, action.run_id)
            following = next_meeting(self._session, run)
            day = _weekday_before(following) if following else run.held + WEEK
            self._days[run.id] = max(day, _date_of(run.started_at) + AFTER_UPLOAD)
        approved = next(review.at for review in action.reviews if review.verdict == "approved")
        return max(self._days[action.run_id], _date_of(approved) + DAY)


def next_meeting(session: Session, run: RunRow) -> dt.date | None:
    """Return when the run's series meets next, by the channel's schedule or else by its rhythm so far."""
    query = (
        select(RunRow.id, RunRow.held, RecordRow.body)
        .where(RunRow.channel == run.channel, ~RunRow.occasion)
        .where(RunRow.held.between(run.held - GAPS * LONGEST_GAP, run.held))
        .join_from(RunRow, LegRow)
        .join(RecordRow, RecordRow.name == LegRow.subject)
        .where(RecordRow.kind.concat("") == Meeting.kind)
    )
    meetings = {id: (held, body) for id, held, body in session.execute(query)}
    if run.id not in meetings:
        return None
    _, own = meetings[run.id]
    days = schedules.meeting_days(session, run.channel, own["type"])
    # One that was held on another day is a meeting of the same type, but not of that series.
    if WEEKDAYS[run.held.weekday()][:3] in days:
        ahead = (run.held + n * DAY for n in range(1, 8))
        return next(day for day in ahead if WEEKDAYS[day.weekday()][:3] in days)
    series = sorted({held for held, body in meetings.values() if _alike(body["title"], own["title"])})
    gaps = [later - earlier for earlier, later in pairwise(series)][-GAPS:]
    return run.held + gap if gaps and (gap := median_low(gaps)) <= LONGEST_GAP else None


def _alike(title: str, other: str) -> bool:
    """Return whether two titles share most of their words. Numbers, as in Sprint 12, are ignored."""
    ours, theirs = (set(re.findall(r"\b[^\W\d]+\b", one.casefold())) for one in (title, other))
    return 2 * len(ours & theirs) > len(ours | theirs)


def _weekday_before(day: dt.date) -> dt.date:
    before = day - DAY
    return before - max(before.weekday() - 4, 0) * DAY


def _date_of(moment: float) -> dt.date:
    return dt.datetime.fromtimestamp(moment, dt.UTC).date()
