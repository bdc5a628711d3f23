"""Records keep their id for good, and every revision they have had."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import Record
from bot.store.tables import CounterRow, RecordRow, RevisionRow, RunRow


def insert(session: Session, row: RecordRow, record: Record) -> RecordRow:
    counter = session.get(CounterRow, record.prefix, with_for_update=True)
    counter = counter or CounterRow(prefix=record.prefix, last=0)
    counter.last += 1
    row.name, row.kind, row.reviews = f"{record.prefix}-{counter.last:03}", record.kind, []
    _fill(row, record)
    session.add_all([counter, row])
    session.flush()
    session.add(RevisionRow(record_id=row.id, hash=row.hash, body=row.body, author=row.author))
    return row


def revise(session: Session, row: RecordRow, record: Record, author: str | None) -> bool:
    """False if nothing changed, which makes no revision."""
    if record.hash == row.hash:
        return False
    _fill(row, record)
    session.add(RevisionRow(record_id=row.id, hash=row.hash, body=row.body, author=author))
    return True


def approved(session: Session, channels: Collection[str], kinds: Collection[str]) -> list[RecordRow]:
    query = select(RecordRow).filter_by(state="approved").where(RecordRow.kind.in_(kinds))
    return list(session.scalars(query.join(RunRow).where(RunRow.channel.in_(channels))).unique())


def _fill(row: RecordRow, record: Record) -> None:
    row.body = record.model_dump(mode="json")
    row.hash = row.checked_as = record.hash
