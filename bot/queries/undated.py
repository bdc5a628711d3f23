"""The day on which an action with no date comes up: before its series' next meeting, or after a week."""

import datetime as dt
import re
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Held:
    day: dt.date
    type: str
    words: frozenset[str]
    """Those of its title. Numbers, as in Sprint 12, are left out."""

    def is_like(self, other: "_Held") -> bool:
        return 2 * len(self.words & other.words) > len(self.words | other.words)


class UndatedActions:
    """Works out when the actions that match `is_undated` come up. It reads each channel's meetings once."""

    def __init__(self, session: Session, today: dt.date) -> None:
        self._session, self._since = session, today - LOOK_BACK - GAPS * LONGEST_GAP
        self._days: dict[int, dt.date] = {}
        self._channels: dict[str, dict[int, _Held]] = {}

    def comes_up(self, action: RecordRow) -> dt.date:
        """Return the day for an approved action. It is after the approval, so that its digest has it."""
        if action.run_id not in self._days:
            run = self._session.get_one(RunRow, action.run_id)
            following = self.next_meeting(run)
            day = _weekday_before(following) if following else run.held + WEEK
            self._days[run.id] = max(day, _date_of(run.started_at) + AFTER_UPLOAD)
        approved = next(review.at for review in action.reviews if review.verdict == "approved")
        return max(self._days[action.run_id], _date_of(approved) + DAY)

    def next_meeting(self, run: RunRow) -> dt.date | None:
        """Return when the run's series meets next, by the channel's schedule or else by its rhythm so far."""
        meetings = self._meetings_in(run.channel)
        if not (own := meetings.get(run.id)):
            return None
        days = schedules.meeting_days(self._session, run.channel, own.type)
        # One that was held on another day is a meeting of the same type, but not of that series.
        if WEEKDAYS[own.day.weekday()][:3] in days:
            ahead = (own.day + n * DAY for n in range(1, 8))
            return next(day for day in ahead if WEEKDAYS[day.weekday()][:3] in days)
        first = own.day - GAPS * LONGEST_GAP
        series = sorted(
            {one.day for one in meetings.values() if first <= one.day <= own.day and one.is_like(own)}
        )
        gaps = [later - earlier for earlier, later in pairwise(series)][-GAPS:]
        return own.day + gap if gaps and (gap := median_low(gaps)) <= LONGEST_GAP else None

    def _meetings_in(self, channel: str) -> dict[int, _Held]:
        if channel not in self._channels:
            query = (
                select(RunRow.id, RunRow.held, RecordRow.body)
                .where(RunRow.channel == channel, ~RunRow.occasion, RunRow.held >= self._since)
                .join_from(RunRow, LegRow)
                .join(RecordRow, RecordRow.name == LegRow.subject)
                .where(RecordRow.kind.concat("") == Meeting.kind)
            )
            self._channels[channel] = {
                run: _Held(
                    day, body["type"], frozenset(re.findall(r"\b[^\W\d]+\b", body["title"].casefold()))
                )
                for run, day, body in self._session.execute(query)
            }
        return self._channels[channel]


def _weekday_before(day: dt.date) -> dt.date:
    before = day - DAY
    return before - max(before.weekday() - 4, 0) * DAY


def _date_of(moment: float) -> dt.date:
    return dt.datetime.fromtimestamp(moment, dt.UTC).date()
