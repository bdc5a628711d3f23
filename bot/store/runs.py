"""Finds runs."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.store.tables import IntentRow, RecordRow, RunRow


def recent(session: Session, channels: Collection[str], limit: int) -> list[int]:
    live = select(RunRow.id).where(RunRow.channel.in_(channels), RunRow.state != "forgotten")
    return list(session.scalars(live.order_by(RunRow.id.desc()).limit(limit)))


def of_subject(session: Session, channel: str, name: str) -> RunRow | None:
    """The run that this record, such as MTG-001, set off. None for any record that came of a run."""
    return session.scalar(
        select(RunRow).filter_by(channel=channel).join(RecordRow).filter_by(name=name, leg_id=None)
    )


def of_file(session: Session, file: str) -> list[int]:
    return list(session.scalars(select(RunRow.id).filter_by(file=file)))


def with_content(session: Session, channel: str, content: str) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(channel=channel, content=content))


def undrawn(session: Session) -> list[int]:
    return list(session.scalars(select(RunRow.id).filter_by(undrawn=True)))


def headed_by(session: Session, channel: str, ts: str) -> RunRow | None:
    """The run whose own message heads this thread."""
    return session.scalar(
        select(RunRow).filter_by(channel=channel, thread=None).join(IntentRow).filter_by(receipt=ts)
    )


def between(session: Session, opening: str, closing: str) -> list[int]:
    """Runs that have a record of the first kind, and none yet of the second."""
    closed = select(RecordRow.run_id).filter_by(kind=closing)
    opened = select(RecordRow.run_id).filter_by(kind=opening).where(RecordRow.run_id.not_in(closed))
    return list(session.scalars(opened.distinct()))
