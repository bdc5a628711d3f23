"""The run that holds a day's summary: started at the cut-off, or by a late answer."""

import datetime as dt
import time

from sqlalchemy.orm import Session

from bot.engine import control
from bot.engine.core import Engine
from bot.features.standups import attendance, queries
from bot.features.standups.routine import Routine
from bot.store.tables import UNASKED, RunRow


def close(engine: Engine, routine: Routine, channel: str, day: dt.date) -> None:
    """Starts the day's summary, unless it has one, or there is nobody and nothing to report."""
    roll, now = None, time.time()
    with engine.database.write() as session:
        if not queries.summary(session, channel, day):
            _mark_absent(session, routine, channel, day)
            roll = attendance.take(session, channel, day, now)
        attended = bool(queries.participants(session, channel))
    if roll and roll.worth_posting and (attended or roll.answers):
        row = RunRow(origin=queries.origin(channel, day), channel=channel, state="active")
        row.started_by, row.started_at = UNASKED, now
        control.start_once(engine, row, roll)
    attendance.refresh(engine, channel, day)


def _mark_absent(session: Session, routine: Routine, channel: str, day: dt.date) -> None:
    """Nobody is missing who was never asked."""
    for person in queries.participants(session, channel):
        turn = queries.turn(session, person, day)
        if turn.state == "due":
            turn.state = "away" if routine.excuses(person, day) else "missing" if turn.asked_at else "due"
