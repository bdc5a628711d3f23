"""Finds runs."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.store.tables import RecordRow, RunRow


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
