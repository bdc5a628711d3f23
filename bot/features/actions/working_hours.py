"""Says whether someone is at work, as far as their time zone and their stand-ups tell."""

import datetime as dt

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.events.timetable import DAYS, WORKING_DAYS, Times
from bot.store.tables import ParticipantRow, StandupRow

START, END = dt.time(9), dt.time(18)


def is_at_work(session: Session, user: str, now: dt.datetime) -> bool:
    """Return whether it is a working hour of a day on which they are not away. `now` is in their zone."""
    theirs = select(ParticipantRow, StandupRow).join(StandupRow).where(ParticipantRow.user == user)
    standups = session.execute(theirs).all()
    weeks = (Times.model_validate(standup.body["cutoff"]).working_week for _, standup in standups)
    days = {day for week in weeks for day in week} or WORKING_DAYS
    away = any(person.is_away(now.date()) for person, _ in standups)
    return DAYS[now.weekday()] in days and START <= now.time() < END and not away
