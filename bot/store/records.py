"""Stores records. Each keeps its id for good, and every revision that it has had."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from agents.records import Person, Record, Ref
from bot.store import links
from bot.store.tables import CaseRow, CounterRow, PlaceRow, RecordRow, RevisionRow


def insert(session: Session, row: RecordRow, record: Record) -> RecordRow:
    insert_all(session, [(record, row)])
    return row


def insert_all(session: Session, new: Sequence[tuple[Record, RecordRow]]) -> None:
    """Give new records their ids, and store them.

    It takes one flush, as every other writer waits meanwhile.
    """
    counters = {
        prefix: session.get(CounterRow, prefix) or CounterRow(prefix=prefix, last=0)
        for prefix in {record.prefix for record, _ in new}
    }
    for record, row in new:
        counter = counters[record.prefix]
        counter.last += 1
        row.name, row.kind, row.reviews = f"{record.prefix}-{counter.last:03}", record.kind, []
        _fill(row, record)
        session.add_all([counter, row])
    session.flush()
    if firsts := [
        {"record_id": row.id, "hash": row.hash, "body": row.body, "author": row.author} for _, row in new
    ]:
        session.connection().execute(sqlalchemy.insert(RevisionRow), firsts)
    for record, row in new:
        links.index(session, row, record, again=False)


def revise(session: Session, row: RecordRow, record: Record, author: str | None) -> bool:
    """Store a new revision. If nothing changed, store none and return False."""
    if record.hash == row.hash:
        return False
    _fill(row, record)
    session.add(RevisionRow(record_id=row.id, hash=row.hash, body=row.body, author=author))
    links.index(session, row, record, again=True)
    return True


def overwrite(session: Session, row: RecordRow, record: Record) -> None:
    """Replace a record and keep no earlier revision, for what code can work out again at any time."""
    if record.hash != row.hash:
        session.execute(delete(RevisionRow).filter_by(record_id=row.id))
        revise(session, row, record, author=None)


def set_owners_users(session: Session, run: int, people: Collection[Person]) -> None:
    """Put these people's users beside their names, in every copy of a run's records. No hash changes."""
    users = {person.name.casefold(): person.user for person in people}

    def matched(body: dict[str, Any]) -> dict[str, Any]:
        owner = body.get("owner")
        if not owner or (name := owner["name"].casefold()) not in users:
            return body
        return body | {"owner": owner | {"user": users[name]}}

    for row in session.scalars(select(RecordRow).filter_by(run_id=run)).unique():
        row.body = matched(row.body)
    for past in session.scalars(select(RevisionRow).join(RecordRow).filter_by(run_id=run)):
        past.body = matched(past.body)
    for case in session.scalars(select(CaseRow).filter_by(run_id=run)):
        case.drafted, case.kept = (body and matched(body) for body in (case.drafted, case.kept))


def back_to_approved(session: Session, row: RecordRow) -> None:
    """Put a record back to the revision of its last review. Later ones stay in its history."""
    approved = revision(session, row, row.reviews[-1].hash)
    assert approved
    row.state, row.body, row.author = "approved", approved.body, approved.author
    row.hash = row.checked_as = approved.hash


def latest_hash(session: Session, row: RecordRow) -> str | None:
    query = select(RevisionRow.hash).filter_by(record_id=row.id)
    return session.scalar(query.order_by(RevisionRow.id.desc()).limit(1))


def revision(session: Session, row: RecordRow, hash: str) -> RevisionRow | None:
    query = select(RevisionRow).filter_by(record_id=row.id, hash=hash)
    return session.scalar(query.order_by(RevisionRow.id).limit(1))


def copies(session: Session, row: RecordRow) -> list[RecordRow | RevisionRow]:
    """Return every row that holds a record's words, for erasing some of them in place."""
    return [row, *session.scalars(select(RevisionRow).filter_by(record_id=row.id))]


def before(session: Session, run: int, ref: Ref) -> list[tuple[str, dict[str, Any]]]:
    """Return the kind and body of each revision that came before this one."""
    its = (RecordRow.run_id == run, RecordRow.name == ref.id, RevisionRow.record_id == RecordRow.id)
    this = session.scalar(select(func.max(RevisionRow.id)).where(*its, RevisionRow.hash == ref.hash))
    past = select(RecordRow.kind, RevisionRow.body).where(*its, RevisionRow.id < (this or 0))
    return [(kind, body) for kind, body in session.execute(past.order_by(RevisionRow.id))]


def place(session: Session, name: str, key: str, url: str | None) -> None:
    """Store where a record went. What was seen of it there is kept, unless it has gone somewhere else."""
    row = session.get(PlaceRow, name)
    if row is None or (row.key, row.url) != (key, url):
        session.merge(PlaceRow(name=name, key=key, lookup=key.lower(), url=url, status=None, done=False))


def was_filed(session: Session, key: str) -> bool:
    return session.scalar(select(PlaceRow.name).filter_by(lookup=key.lower()).limit(1)) is not None


def _fill(row: RecordRow, record: Record) -> None:
    row.body = record.model_dump(mode="json")
    row.hash = row.checked_as = record.hash
