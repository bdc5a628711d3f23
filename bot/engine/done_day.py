"""The day on which someone pressed Done, whose card is kept with the action's earlier meeting."""

import datetime as dt
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from agents.records.minutes import Closure
from bot.store.tables import RecordRow, RunRow, ScheduleRow


def done_day(session: Session, row: RecordRow) -> dt.date | None:
    """In the zone of its channel's schedule. None for any record but one that Done made."""
    if row.kind != Closure.kind or row.step_id or row.body["evidence"]:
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
    """Kept for the session, so that thousands of records need one query."""
    known: dict[str, ZoneInfo] = session.info.setdefault("zones", {})
    if channel not in known:
        schedule = session.get(ScheduleRow, channel)
        known[channel] = ZoneInfo(schedule.body["zone"] if schedule else "UTC")
    return known[channel]
