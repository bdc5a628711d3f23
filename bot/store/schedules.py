"""Reads what the engine and several features need of a channel's schedule."""

from sqlalchemy.orm import Session

from bot.store.tables import ScheduleRow


def zone_of(session: Session, channel: str) -> str | None:
    """Return the name of the channel's time zone, or None if it has no schedule yet."""
    schedule = session.get(ScheduleRow, channel)
    return schedule.body["zone"] if schedule else None


def meeting_days(session: Session, channel: str, type: str) -> set[str]:
    """Return the days, such as "tue", on which the channel has said that it holds meetings of this type."""
    schedule = session.get(ScheduleRow, channel)
    meetings = schedule.body["meetings"] if schedule else ()
    return {day for meeting in meetings if meeting["type"] == type for day in meeting["days"]}


def digest_days(session: Session, channel: str) -> set[str]:
    """Return the days on which the channel gets a daily or a weekly digest."""
    schedule = session.get(ScheduleRow, channel)
    return {*schedule.body["daily"]["days"], *schedule.body["weekly"]["days"]} if schedule else set()
