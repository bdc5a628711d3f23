"""Stores the blocker that an answer raises or repeats, and removes one that is taken back."""

import re
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.project.blocker_answers import is_blocker, is_same_as_before
from bot.features.standups import queries
from bot.features.standups.routine import BLOCKED
from bot.store.tables import BlockerRow, TurnRow


def record(session: Session, turn: TurnRow, text: str, listed: Sequence[BlockerRow]) -> None:
    """Store the turn's blocker. One that repeats any of `listed` keeps the day on which it was raised."""
    whose = {"channel": turn.channel, "day": turn.day, "user": turn.user}
    if previous := session.scalar(select(BlockerRow).filter_by(**whose)):
        if is_blocker(text) and _key_words(text) == _key_words(previous.text):
            previous.text = text
            return
        # Other words get a new row, so that a Clear button clears only those that it stood beside.
        take_back(session, previous)
    turn.blocker_id = None
    if not is_blocker(text):
        return
    row = next((blocker for blocker in listed if _key_words(blocker.text) == _key_words(text)), None)
    if row is None and is_same_as_before(text):
        last = queries.last_answered(session, turn.channel, turn.user, before=turn.day)
        if listed:
            row = next((blocker for blocker in listed if last and blocker.id == last.blocker_id), listed[-1])
        elif last and last.blocker_id is None and not re.search("block|stuck|issue|problem", text.casefold()):
            return
    if row is None:
        session.add(row := BlockerRow(**whose, name=turn.name, text=text))
        session.flush()
    turn.blocker_id = row.id


def take_back(session: Session, blocker: BlockerRow) -> None:
    """Delete a blocker. If it was repeated on a later day, keep it from that day, in that day's words."""
    later = select(TurnRow).filter_by(blocker_id=blocker.id).where(TurnRow.day > blocker.day)
    if again := session.scalar(later.order_by(TurnRow.day).limit(1)):
        blocker.day, blocker.text = again.day, again.answers[BLOCKED]
    else:
        session.delete(blocker)
    session.flush()


def _key_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in ("still", "is", "are")]
