"""Each person's switch for the direct messages about their actions."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from bot.service import Service
from bot.store.tables import OptOutRow


def is_on(session: Session, user: str) -> bool:
    return session.get(OptOutRow, user) is None


def turn(service: Service, on: bool) -> None:
    """Turn the viewer's own messages on or off, for every channel."""
    with service.engine.database.write() as session:
        if on:
            session.execute(delete(OptOutRow).filter_by(user=service.user))
        else:
            session.merge(OptOutRow(user=service.user))
