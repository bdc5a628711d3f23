"""Each person's switch for the direct messages about their actions."""

from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.service import Service
from bot.store.tables import OptOutRow, RecipientRow

REDRAWN = 3
"""How many of a person's latest messages are redrawn with the switch. An older one is when it is clicked."""


def is_on(session: Session, user: str) -> bool:
    return session.get(OptOutRow, user) is None


def turn(service: Service, on: bool, shown_in: Collection[int] = ()) -> None:
    """Turn the viewer's own messages on or off, for every channel. `shown_in` are more runs to redraw."""
    sent = (
        select(RecipientRow.run_id).filter_by(user=service.user).where(RecipientRow.conversation.is_not(None))
    )
    with service.engine.database.write() as session:
        if on:
            session.execute(delete(OptOutRow).filter_by(user=service.user))
        else:
            session.merge(OptOutRow(user=service.user))
        latest = session.scalars(sent.order_by(RecipientRow.run_id.desc()).limit(REDRAWN)).all()
    for run_id in {*latest, *shown_in}:
        with service.engine.change(run_id):
            pass  # A new version of the run has its messages and reminders redrawn.
