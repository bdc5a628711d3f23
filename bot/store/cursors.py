"""Stores how far the bot has caught up with Slack."""

from collections.abc import Collection

from sqlalchemy import delete, select, update

from bot.store.database import Database
from bot.store.tables.outside import CatchUpRow, CursorRow

OVERLAP = 300
"""Seconds that are read again, as Slack's clock is not ours. The inbox's keys stop repeats."""


def begin(database: Database) -> None:
    with database.write() as session:
        session.connection().execute(database.insert_new(CatchUpRow), {"id": 1})


def overall(database: Database) -> CatchUpRow:
    with database.read() as session:
        return session.get_one(CatchUpRow, 1)


def by_channel(database: Database) -> dict[str, CursorRow]:
    with database.read() as session:
        return {row.channel: row for row in session.scalars(select(CursorRow))}


def unread_from(cursor: CursorRow) -> float:
    return max(cursor.joined_at, cursor.read_to - OVERLAP)


def note_joined(database: Database, channel: str, at: float) -> None:
    """Record that the bot was invited. The latest invitation counts, in whatever order they are heard of."""
    with database.write() as session:
        if row := session.get(CursorRow, channel):
            row.joined_at = max(row.joined_at, at)
        else:
            session.add(CursorRow(channel=channel, joined_at=at, read_to=at))


def note_read(database: Database, channel: str, to: float) -> None:
    with database.write() as session:
        session.execute(update(CursorRow).filter_by(channel=channel).values(read_to=to))


def drop_others(database: Database, channels: Collection[str], listed_at: float) -> None:
    """Delete the cursors of channels that the bot has left.

    It may have joined one since they were listed, and that one stays.
    """
    with database.write() as session:
        left = CursorRow.channel.not_in(channels), CursorRow.joined_at < listed_at
        session.execute(delete(CursorRow).where(*left))


def note_tried(database: Database, at: float) -> None:
    with database.write() as session:
        session.execute(update(CatchUpRow).values(tried_at=at))


def note_listed(database: Database, at: float) -> None:
    with database.write() as session:
        session.execute(update(CatchUpRow).values(listed_at=at))


def note_checked(database: Database, run: int) -> None:
    with database.write() as session:
        session.execute(update(CatchUpRow).values(checked_to=run))
