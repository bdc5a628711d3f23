"""Adds up what model calls have cost, and settles those that were abandoned."""

import time

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from bot.store.tables import CallRow


def spent(session: Session, *where: ColumnElement[bool]) -> float:
    return session.scalar(select(func.sum(CallRow.usd)).where(*where)) or 0.0


def cost_of(session: Session, run: int) -> float:
    """Return the cost of the run's calls that have settled."""
    return spent(session, CallRow.run_id == run, CallRow.settled.is_(True))


def charge(session: Session, file_hash: str, run: int) -> None:
    """Add what was spent on reading a file to the cost of its meeting's run."""
    waiting = update(CallRow).filter_by(run_id=None, file_hash=file_hash)
    session.execute(waiting.values(run_id=run, file_hash=None))


def settle_abandoned(session: Session, *where: ColumnElement[bool]) -> None:
    """Book the calls that nobody will settle at what they were last known to have cost."""
    unsettled = update(CallRow).filter_by(settled=False).where(*where)
    session.execute(unsettled.values(settled=True, usd=func.coalesce(CallRow.usd_so_far, 0)))


def midnight() -> float:
    """Return when today began for the daily budget, which is at midnight UTC."""
    return time.time() // DAY * DAY
