"""Keeps track of who is owed a message with their actions from a meeting."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.actions.ownership import actions_of, owner_of
from bot.store.tables import RecipientRow

QUARTER_HOUR = 900
"""Every zone's working day begins on one."""


def of_run(run: Run) -> list[RecipientRow]:
    query = select(RecipientRow).filter_by(run_id=run.row.id).order_by(RecipientRow.user)
    return list(run.session.scalars(query))


def update(run: Run) -> None:
    """Owe a message to each owner who has had none, and to nobody who has ceased to be an owner."""
    owners = {owner_of(run, row) for row in actions_of(run) if row.state != "rejected"} - {None}
    known = of_run(run)
    for recipient in known:
        if not recipient.conversation and recipient.user not in owners:
            run.session.delete(recipient)
    # Only a file that was shared in Slack counts: not a trial, and not the terminal's.
    if run.row.file and not run.row.before_recaps:
        new = owners.difference(recipient.user for recipient in known)
        run.session.add_all(RecipientRow(run_id=run.row.id, user=user, due=time.time()) for user in new)


def due(session: Session) -> list[RecipientRow]:
    query = select(RecipientRow).where(RecipientRow.due <= time.time()).order_by(RecipientRow.due)
    return list(session.scalars(query))


def postpone(engine: Engine, recipient: RecipientRow) -> None:
    """Look again at the next quarter of an hour, as their zone or their days away may change meanwhile."""
    with engine.database.write() as session:
        if row := _waiting(session, recipient):
            row.due = (time.time() // QUARTER_HOUR + 1) * QUARTER_HOUR


def pass_over(engine: Engine, recipient: RecipientRow) -> None:
    with engine.database.write() as session:
        if row := _waiting(session, recipient):
            row.due = None


def release(
    engine: Engine, recipient: RecipientRow, conversation: str, link: str | None, may_approve: bool
) -> None:
    """Make the message one of its run's, which are then posted and kept up to date together."""
    with engine.change(recipient.run_id) as run:
        if row := _waiting(run.session, recipient):
            row.due, row.conversation, row.link, row.may_approve = None, conversation, link, may_approve


def _waiting(session: Session, recipient: RecipientRow) -> RecipientRow | None:
    """Read the row again, unless another worker has dealt with it."""
    row = session.get(RecipientRow, (recipient.run_id, recipient.user))
    return row if row and row.due else None
