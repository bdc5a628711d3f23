"""Reads what the engine and several features need of a channel's schedule."""

from sqlalchemy.orm import Session

from bot.store.tables import ScheduleRow


def zone_of(session: Session, channel: str) -> str | None:
    """Return the name of the channel's time zone, or None if it has no schedule yet."""
    schedule = session.get(ScheduleRow, channel)
    return schedule.body["zone"] if schedule else None
