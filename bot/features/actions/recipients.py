"""Keeps track of who is owed a message with their actions from a meeting."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.actions.done import closure_of
from bot.features.actions.ownership import actions_of, owner_of
from bot.store.tables import RecipientRow, RecordRow

QUARTER_HOUR = 900
"""Every zone's working day begins on one."""


def of_run(run: Run) -> list[RecipientRow]:
    query = select(RecipientRow).filter_by(run_id=run.row.id).order_by(RecipientRow.user)
    return list(run.session.scalars(query))


def update(run: Run) -> None:
    """Owe a message to each owner with an action that they have not been told of, and to nobody else."""
    owned, known = _by_owner(run), {recipient.user: recipient for recipient in of_run(run)}
    # Only a meeting that was uploaded or has arrived counts: not a trial, and not the terminal's.
    sends = (run.row.file or run.row.arrived) and not run.row.before_recaps
    for user in owned.keys() - known.keys() if sends else ():
        known[user] = RecipientRow(run_id=run.row.id, user=user, told=[])
    for user, recipient in known.items():
        rows = owned.get(user, [])
        # Whoever has the message needs no other for an action that they took themselves.
        taken = [row.name for row in rows if recipient.conversation and row.assigned_by == user]
        recipient.told = [row.name for row in rows if row.name in (*recipient.told, *taken)]
        untold = (row for row in rows if row.name not in recipient.told and row.state != "rejected")
        owed = sends and any(not (recipient.conversation and closure_of(run, row.name)) for row in untold)
        recipient.due = (recipient.due or time.time()) if owed else None
        if recipient.due:
            run.session.add(recipient)
        elif not (recipient.conversation or recipient.told) and recipient in run.session:
            run.session.delete(recipient)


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
            _settle(engine.load(session, row.run_id), row)


def release(
    engine: Engine, recipient: RecipientRow, conversation: str, link: str | None, may_approve: bool
) -> None:
    """Make the message one of its run's, which are then posted and kept up to date together.

    If they have had one, this takes its place.
    """
    with engine.change(recipient.run_id) as run:
        if row := _waiting(run.session, recipient):
            row.resent += bool(row.conversation)
            row.conversation, row.link, row.may_approve = conversation, link, may_approve
            _settle(run, row)


def _waiting(session: Session, recipient: RecipientRow) -> RecipientRow | None:
    """Read the row again, unless another worker has dealt with it."""
    row = session.get(RecipientRow, (recipient.run_id, recipient.user))
    return row if row and row.due else None


def _settle(run: Run, recipient: RecipientRow) -> None:
    recipient.due = None
    recipient.told = [row.name for row in _by_owner(run).get(recipient.user, ())]


def _by_owner(run: Run) -> dict[str, list[RecordRow]]:
    owned: dict[str, list[RecordRow]] = {}
    for row in actions_of(run):
        if user := owner_of(run, row):
            owned.setdefault(user, []).append(row)
    return owned
