"""A stand-up's questions and times, and when each person is asked for each summary."""

import datetime as dt
from collections.abc import Iterator
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from sqlalchemy import select

from bot.engine.core import Engine
from bot.events.timetable import DAYS, WORKING_DAYS, Times
from bot.store.tables import ParticipantRow, StandupRow

DONE, NEXT, BLOCKED = "done", "next", "blocked"
"""The questions whose answers code drafts or acts on. Any other is only asked."""

WEEK = dt.timedelta(7)
LONG_COMMAND = "/countersign standup"
"""The command that messages name, since `/standup` may be another app's."""


class Routine(BaseModel, frozen=True):
    """One channel's stand-up settings. Each stand-up is identified by the date of its summary."""

    zone: str
    cutoff: Times = Times(days=WORKING_DAYS, at=dt.time(11))
    ask_at: dt.time = dt.time(9)
    """The time of the ask, in each person's own zone."""
    questions: dict[str, str] = {
        DONE: "What have you done since the last stand-up?",
        NEXT: "What will you do next?",
        BLOCKED: "Is anything in your way?",
    }

    @classmethod
    def of(cls, engine: Engine, channel: str) -> Self | None:
        with engine.database.read() as session:
            row = session.get(StandupRow, channel)
        return cls.model_validate(row.body) if row else None

    @classmethod
    def every(cls, engine: Engine) -> dict[str, Self]:
        with engine.database.read() as session:
            return {row.channel: cls.model_validate(row.body) for row in session.scalars(select(StandupRow))}

    def save(self, engine: Engine, channel: str, unless_set: bool = False) -> None:
        with engine.database.write() as session:
            if session.get(StandupRow, channel) is None or not unless_set:
                session.merge(StandupRow(channel=channel, body=self.model_dump(mode="json")))

    def date_of(self, moment: float) -> dt.date:
        return dt.datetime.fromtimestamp(moment, ZoneInfo(self.zone)).date()

    def meets(self, day: dt.date) -> bool:
        return DAYS[day.weekday()] in self.cutoff.days

    def days(self, first: dt.date, last: dt.date) -> Iterator[dt.date]:
        return filter(self.meets, (first + dt.timedelta(n) for n in range((last - first).days + 1)))

    def closes(self, day: dt.date) -> float:
        """Return the time of the day's cut-off, when its summary is posted."""
        return dt.datetime.combine(day, self.cutoff.at, ZoneInfo(self.zone)).timestamp()

    def asks(self, day: dt.date, zone: str) -> dt.datetime:
        """Return when someone in the zone is asked for the day's summary.

        That is on the same date, or on the working day before if the cut-off would come first.
        """
        slot = dt.datetime.combine(day, self.ask_at, ZoneInfo(zone))
        while slot.timestamp() >= self.closes(day) or DAYS[slot.weekday()] not in self.cutoff.working_week:
            slot -= dt.timedelta(1)
        return slot

    def excuses(self, person: ParticipantRow, day: dt.date) -> bool:
        """Return whether the person is away when they would be asked."""
        return person.is_away(self.asks(day, person.zone).date())

    def current(self, zone: str, now: float) -> dt.date | None:
        """Return the day that someone in the zone means by "today's", or None if the stand-up is off."""
        today = dt.datetime.fromtimestamp(now, ZoneInfo(zone)).date()
        slots = {day: self.asks(day, zone) for day in self.days(today - WEEK, today + 2 * WEEK)}
        last = max((day for day, slot in slots.items() if slot.timestamp() <= now), default=None)
        if last and (now < self.closes(last) or slots[last].date() == today):
            return last
        return next((day for day, slot in slots.items() if slot.timestamp() > now), None)

    def next_ask(self, person: ParticipantRow, now: float) -> tuple[dt.date, dt.datetime] | None:
        """Return the day of the first summary that is still open to them, and when they are asked."""
        today = self.date_of(now)
        last = max(today, person.back_on or today) + 2 * WEEK
        ahead = (day for day in self.days(today, last) if self.closes(day) > now)
        day = next((day for day in ahead if not self.excuses(person, day)), None)
        return (day, self.asks(day, person.zone)) if day else None
