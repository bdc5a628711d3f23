"""Lists the asks, nudges and cut-offs that are about to fall due, as jobs for the scheduler.

Each job is for one moment. A weekly job would not do, since the day on which someone is asked depends on
two zones, whose clocks change on different dates.
"""

import datetime as dt
import time
from collections.abc import Iterator

from agents.interfaces.activity import DAY, HOUR
from bot.engine.core import Engine
from bot.events.timetable import DAYS, UTC, Job, Times
from bot.features.standups import queries
from bot.features.standups.routine import WEEK, Routine
from bot.features.standups.turns import owed

ASK, NUDGE, CUTOFF = "standup ask", "standup nudge", "standup cut-off"

AHEAD = HOUR
LATE = 4 * HOUR
LATE_WITH_ANSWERS = 6 * DAY
"""How late a summary with answers may be. After a week, its job would name the same weekday again."""
NUDGE_AFTER = (300, 2 * HOUR)
"""The shortest and longest wait for a nudge. Within those, it comes halfway from the ask to the cut-off."""

Slot = tuple[str, str, float, float]
"""A job's name, what it is about, and from when to when it is worth doing."""


def jobs(engine: Engine) -> Iterator[Job]:
    """Yield the jobs of every stand-up. Each is about its summary's day, and its person if it has one."""
    now = time.time()
    for channel, routine in Routine.every(engine).items():
        for name, about, start, end in _slots(engine, channel, routine, routine.date_of(now)):
            if start - AHEAD <= now < end:
                at = dt.datetime.fromtimestamp(start // 60 * 60, UTC)
                times, grace = Times(days=(DAYS[at.weekday()],), at=at.time()), end - at.timestamp()
                yield Job(name, channel, times, UTC.key, grace, at.timestamp() - 1, about)


def _slots(engine: Engine, channel: str, routine: Routine, today: dt.date) -> Iterator[Slot]:
    first, last = today - WEEK, today + WEEK
    with engine.database.read() as session:
        people = queries.participants(session, channel)
        turns = {(turn.day, turn.user): turn for turn in queries.turns(session, channel, first, last)}
        posted = queries.summarised(session, channel, first)
    # Answers go out even after a long outage, or if their day has been taken off the schedule.
    answered = {turn.day for turn in turns.values() if turn.state == "answered"}
    for day in sorted({*routine.days(first, last), *answered}.difference(posted)):
        cutoff = routine.closes(day)
        yield CUTOFF, str(day), cutoff, cutoff + (LATE_WITH_ANSWERS if day in answered else LATE)
        for person in people:
            turn, about = turns.get((day, person.user)), f"{day} {person.user}"
            if not owed(routine, person, day, turn):
                continue
            if not (turn and turn.asked_at):
                yield ASK, about, routine.asks(day, person.zone).timestamp(), cutoff
            elif (wait := min((cutoff - turn.asked_at) / 2, NUDGE_AFTER[1])) >= NUDGE_AFTER[0]:
                yield NUDGE, about, turn.asked_at + wait, min(cutoff, turn.asked_at + wait + LATE)
