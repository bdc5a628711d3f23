"""Stores how far each mapped room has been read, and whether its service works."""

import time
from collections.abc import Sequence

from sqlalchemy import select, update

from agents.base import Failure, Unavailable
from agents.interfaces.activity import DAY
from bot.settings import MappedMeeting
from bot.store.database import Database
from bot.store.tables import RoomRow

FIRST_POLL = DAY
"""How far back a room is read when it is first mapped."""
PATIENCE = 3600
"""Seconds for which a passing fault goes unmentioned."""


def watch(
    database: Database, service: str, mapped: Sequence[MappedMeeting]
) -> list[tuple[MappedMeeting, RoomRow]]:
    """Bring a service's rows in line with the configuration, and return each mapping with its row.

    A room that is mapped again is read only from now on: what was held meanwhile was not meant for the bot.
    """
    channels, query = {one.id: one.channel for one in mapped}, select(RoomRow).filter_by(service=service)
    with database.read() as session:
        rows = {row.code: row for row in session.scalars(query)}
    if channels != {row.code: row.channel for row in rows.values() if row.since}:
        with database.write() as session:
            rows = {row.code: row for row in session.scalars(query)}
            for code in channels.keys() - rows.keys():
                rows[code] = RoomRow(
                    code=code, service=service, channel=channels[code], since=time.time() - FIRST_POLL
                )
                session.add(rows[code])
            for code, row in rows.items():
                if row.channel != channels.get(code):
                    row.failing_since = row.stopped_by = None
                row.channel = channels.get(code, row.channel)
                row.since = (row.since or time.time()) if code in channels else None
    return [(one, rows[one.id]) for one in mapped]


def note_working(database: Database, room: RoomRow, since: float) -> None:
    _set(database, room, since=since, failing_since=None, stopped_by=None)


def note_arrival(database: Database, room: RoomRow, reference: str) -> None:
    room.latest = reference
    _set(database, room, latest=reference)


def note_fault(database: Database, room: RoomRow, fault: Exception) -> RoomRow:
    """Return the room's row, which is stopped once a fault is lasting or has gone on for long.

    A channel's rooms that stop for one cause get the same `failing_since`, and so share one notice.
    """
    with database.write() as session:
        row = session.get_one(RoomRow, room.code)
        row.failing_since = row.failing_since or time.time()
        if not row.stopped_by and (cause := _cause(fault, time.time() - row.failing_since)):
            alike = {"channel": row.channel, "service": row.service, "stopped_by": cause}
            shared = session.scalar(select(RoomRow.failing_since).filter_by(**alike))
            row.failing_since, row.stopped_by = shared or row.failing_since, cause
    return row


def trouble(database: Database) -> str | None:
    """Say which services have stopped, for the health check. Causes can name a meeting, so are left out."""
    with database.read() as session:
        stopped = set(session.scalars(select(RoomRow.service).where(RoomRow.stopped_by.is_not(None))))
    return f"Meetings are not arriving from {' and '.join(sorted(stopped))}." if stopped else None


def _cause(fault: Exception, seconds: float) -> str | None:
    """Return what to tell the channel of a fault that has lasted this long, if anything."""
    if isinstance(fault, Failure) and not isinstance(fault, Unavailable):
        return str(fault)
    cause = (
        str(fault) if isinstance(fault, Failure) else "Something fails on my side, as the bot's log shows."
    )
    return f"{cause} It has gone on for over an hour." if seconds > PATIENCE else None


def _set(database: Database, room: RoomRow, **values: object) -> None:
    with database.write() as session:
        session.execute(update(RoomRow).filter_by(code=room.code).values(values))
