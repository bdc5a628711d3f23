"""Keeps each posted summary's roll call in step with the answers and blockers."""

import datetime as dt

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from agents.records.standup import Absence, Answer, Blocker, RollCall, Summary
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.standups import queries
from bot.features.standups.routine import BLOCKED
from bot.store import records
from bot.store.tables import RecordRow, ReplyRow, RevisionRow, TurnRow


def refresh(engine: Engine, channel: str, day: dt.date) -> None:
    with engine.database.read() as session:
        row = queries.summary(session, channel, day)
    if row is None:
        return
    with engine.change(row.id) as run:
        if run.row.state == "forgotten":
            return
        run.session.execute(update(TurnRow).filter_by(channel=channel, day=day).values(run_id=row.id))
        roll = take(run.session, channel, day, row.started_at)
        if roll.hash != run.subject.hash:
            _drop_earlier_words(run)
            records.revise(run.session, run.subject, roll, author=None)


def refresh_since(engine: Engine, channel: str, day: dt.date) -> None:
    for later in _summarised(engine, channel, day + dt.timedelta(1)):
        refresh(engine, channel, later)


def refresh_latest(engine: Engine, channel: str) -> None:
    for day in _summarised(engine, channel, dt.date.min)[-1:]:
        refresh(engine, channel, day)


def _summarised(engine: Engine, channel: str, since: dt.date) -> list[dt.date]:
    with engine.database.read() as session:
        return queries.summarised(session, channel, since)


def take(session: Session, channel: str, day: dt.date, posted_at: float) -> RollCall:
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


def _drop_earlier_words(run: Run) -> None:
    """What someone has edited out is not kept, and nor is an overview that was written from it."""
    session = run.session
    session.execute(delete(RevisionRow).filter_by(record_id=run.subject.id))
    session.execute(delete(ReplyRow).filter_by(run_id=run.row.id))
    summary = select(RecordRow.id).filter_by(run_id=run.row.id, kind=Summary.kind)
    # These rows stay, since reviews name them by hash.
    for revision in session.scalars(select(RevisionRow).where(RevisionRow.record_id.in_(summary))):
        revision.body = revision.body | {"lead": ""}
