"""Dates a record that someone made with a button, such as Done. Its run's date is an earlier meeting's."""

import datetime as dt
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from agents.records import Record
from bot.store import schedules
from bot.store.tables import RecordRow, RunRow


def done_day(session: Session, row: RecordRow, record: Record) -> dt.date | None:
    """Return the day of the click in the channel's time zone, or None for any other record."""
    if not record.dated_by_approval or row.step_id or record.evidence:
        return None
    approvals = [review for review in row.reviews if review.verdict == "approved"]
    if not approvals:
        return None
    # Undo takes a press back. An edit that is approved later does not move the day.
    undone = max(
        (one.at for one in row.reviews if one.verdict == "rejected" and one.at < approvals[-1].at), default=0
    )
    pressed = next(one.at for one in approvals if one.at > undone)
    zone = _zone_of(session, session.get_one(RunRow, row.run_id).channel)
    return dt.datetime.fromtimestamp(pressed, zone).date()


def _zone_of(session: Session, channel: str) -> ZoneInfo:
    """Return the zone of the channel's schedule. It is kept, so that many records need one query."""
    known: dict[str, ZoneInfo] = session.info.setdefault("zones", {})
    if channel not in known:
        known[channel] = ZoneInfo(schedules.zone_of(session, channel) or "UTC")
    return known[channel]
