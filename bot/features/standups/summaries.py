"""Starts the run that holds a day's summary, and keeps it up to date with answers and blockers."""

import datetime as dt
import time

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from agents.records.standup import Absence, Answer, Blocker, RollCall, Summary
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.standups import queries
from bot.features.standups.routine import BLOCKED, Routine
from bot.store import records
from bot.store.tables import UNASKED, RecordRow, ReplyRow, RevisionRow, RunRow, TurnRow


def close(engine: Engine, routine: Routine, channel: str, day: dt.date) -> None:
    """Start the day's summary, unless it has one or there is nothing to report.

    The cut-off calls this, and so does a late answer.
    """
    roll, now = None, time.time()
    with engine.database.write() as session:
        if not queries.summary(session, channel, day):
            _mark_absent(session, routine, channel, day)
            roll = _roll_call(session, channel, day, now)
        attended = bool(queries.participants(session, channel))
    if roll and roll.worth_posting and (attended or roll.answers):
        row = RunRow(origin=queries.origin(channel, day), channel=channel)
        row.started_by, row.started_at = UNASKED, now
        control.start_once(engine, row, roll)
    refresh(engine, channel, day)


def _mark_absent(session: Session, routine: Routine, channel: str, day: dt.date) -> None:
    """Mark those who have not answered as away or missing. Someone who was never asked is not missing."""
    for person in queries.participants(session, channel):
        turn = queries.turn(session, person, day)
        if turn.state == "due":
            turn.state = "away" if routine.excuses(person, day) else "missing" if turn.asked_at else "due"


def refresh(engine: Engine, channel: str, day: dt.date) -> None:
    """Revise the day's summary, if it has one, to match the stored answers and blockers."""
    with engine.database.read() as session:
        row = queries.summary(session, channel, day)
    if row is None:
        return
    with engine.change(row.id) as run:
        if run.row.state == "forgotten":
            return
        run.session.execute(update(TurnRow).filter_by(channel=channel, day=day).values(run_id=row.id))
        roll = _roll_call(run.session, channel, day, row.started_at)
        if roll.hash != run.subject.hash:
            _erase_earlier_answers(run)
            records.revise(run.session, run.subject, roll, author=None)


def refresh_since(engine: Engine, channel: str, day: dt.date) -> None:
    """Refresh the summaries of the days after `day`."""
    for later in _summary_days(engine, channel, day + dt.timedelta(1)):
        refresh(engine, channel, later)


def refresh_latest(engine: Engine, channel: str) -> None:
    for day in _summary_days(engine, channel, dt.date.min)[-1:]:
        refresh(engine, channel, day)


def _summary_days(engine: Engine, channel: str, since: dt.date) -> list[dt.date]:
    with engine.database.read() as session:
        return queries.summarised(session, channel, since)


def _roll_call(session: Session, channel: str, day: dt.date, posted_at: float) -> RollCall:
    answers, absences = [], []
    for turn in queries.turns(session, channel, day, day):
        if turn.state == "answered":
            replies = ((turn.questions[key], text) for key, text in turn.answers.items() if key != BLOCKED)
            answers.append(Answer(name=turn.name, replies=tuple(replies)))
        elif turn.state != "due":
            absences.append(Absence(name=turn.name, why=turn.state))
    listed = (
        Blocker(id=row.id, name=row.name, text=row.text, since=row.day, cleared_by=row.cleared_by)
        for row in queries.listed_blockers(session, channel, day, posted_at)
    )
    return RollCall(day=day, blockers=tuple(listed), answers=tuple(answers), absences=tuple(absences))


def _erase_earlier_answers(run: Run) -> None:
    """Erase what people have edited out of their answers, and any overview that was written from it."""
    session = run.session
    session.execute(delete(RevisionRow).filter_by(record_id=run.subject.id))
    session.execute(delete(ReplyRow).filter_by(run_id=run.row.id))
    summary = select(RecordRow.id).filter_by(run_id=run.row.id, kind=Summary.kind)
    # These rows stay, since reviews name them by hash.
    for revision in session.scalars(select(RevisionRow).where(RevisionRow.record_id.in_(summary))):
        revision.body = revision.body | {"lead": ""}
