"""Meetings as an earlier release posted them, whose cards are also on Home."""

from sqlalchemy import update

from bot.store.tables import RunRow


def predate_recaps(database):
    """Mark every run as the upgrade does. Their threads are then drawn again."""
    with database.write() as session:
        session.execute(update(RunRow).values(before_recaps=True, undrawn=True, version=RunRow.version + 1))
