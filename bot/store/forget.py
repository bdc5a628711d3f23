"""Erases a run's transcript and all that was derived from it. Approved records stay, with their notes."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from bot.store import records
from bot.store.backlog import ERASED, erase_titles
from bot.store.links import COPIES, INDEXES, MENTIONS
from bot.store.tables import (
    CaseRow,
    CheckpointRow,
    GlossaryRow,
    IndexedRow,
    LinkRow,
    NameRow,
    PassageRow,
    RecipientRow,
    RecordRow,
    ReplyRow,
    ReportedRunRow,
    ReportLineRow,
    RevisionRow,
    RunRow,
    SteerRow,
    StepRow,
    TranscriptRow,
    TurnRow,
    VectorRow,
)


def erase(session: Session, run: RunRow, subject: RecordRow, derived: Collection[str]) -> int:
    """Erase a run, and return how many records stay.

    The subject's row stays too, to say where they came from. Records of the `derived` kinds go even if
    approved.
    """
    rows = session.scalars(select(RecordRow).filter_by(run_id=run.id)).unique().all()
    _erase_cases(session, [row.name for row in rows], CaseRow.run_id == run.id)
    for row in rows:
        if (
            row.state in ("open", "checking", "aside")
            and row.reviews
            and row.reviews[-1].verdict == "approved"
        ):
            records.back_to_approved(session, row)
    approved = [row for row in rows if row.state == "approved" and row.kind not in derived]
    keep = {subject.id}.union(*({row.id, *row.reviews[-1].notes} for row in approved))
    gone = [row.name for row in rows if row.id not in keep]
    erase_titles(session, gone)
    for row in rows:
        if row.id in keep:
            del row.reviews[:-1]
            session.execute(
                delete(RevisionRow).filter_by(record_id=row.id).where(RevisionRow.hash != row.hash)
            )
        else:
            session.delete(row)
    _unquote(session, {row.name: row.hash if row.id in keep else None for row in rows})
    session.execute(delete(LinkRow).where(LinkRow.target.in_(gone), LinkRow.relation.not_in(INDEXES)))
    session.execute(delete(VectorRow).where(VectorRow.name.in_([row.name for row in rows])))
    for table in (
        TranscriptRow,
        ReplyRow,
        CheckpointRow,
        SteerRow,
        NameRow,
        GlossaryRow,
        PassageRow,
        IndexedRow,
        TurnRow,
    ):
        session.execute(delete(table).filter_by(run_id=run.id))
    # Those who have had a message stay, so that it can be emptied.
    session.execute(delete(RecipientRow).filter_by(run_id=run.id, conversation=None))
    _erase_report_lines(session, [run.id])
    wordless = update(StepRow).values(state="replaced", says=None, remark=None, question=None)
    session.execute(wordless.filter_by(run_id=run.id))
    run.state, run.origin, run.content, run.file = "forgotten", None, None, None
    return len(approved)


def erase_copies(session: Session, rows: Collection[RecordRow], retitled: Collection[str]) -> None:
    """Erase the other copies of these records' words, after some were redacted from the records."""
    names = [row.name for row in rows]
    _erase_cases(session, names, CaseRow.record.in_(names))
    _unquote(session, dict.fromkeys(retitled))
    erase_titles(session, retitled)
    for review in (review for row in rows for review in row.reviews):
        review.reason = None
    session.execute(delete(VectorRow).where(VectorRow.name.in_(names)))
    session.execute(delete(PassageRow).where(PassageRow.record.in_(names)))
    session.execute(delete(IndexedRow).where(IndexedRow.run_id.in_({row.run_id for row in rows})))
    _erase_report_lines(session, {row.run_id for row in rows})


def _erase_report_lines(session: Session, runs: Collection[int]) -> None:
    """Delete the lines that may quote these runs. They are made again when a report is next read."""
    for seen in session.scalars(select(ReportedRunRow).where(ReportedRunRow.run_id.in_(runs))):
        session.execute(
            delete(ReportLineRow).filter_by(scope=seen.scope).where(ReportLineRow.about.in_(seen.names))
        )
        seen.rules = ""


def _erase_cases(session: Session, names: Collection[str], own: ColumnElement[bool]) -> None:
    """Erase the words of these records' review cases, and of those that quote them.

    They are still counted.
    """
    quoting = select(LinkRow.source).where(LinkRow.relation.in_(COPIES), LinkRow.target.in_(names))
    wordless = update(CaseRow).values(drafted=None, kept=None, reason=None, erased=True)
    session.execute(wordless.where(own | CaseRow.record.in_(quoting)))


def _unquote(session: Session, kept: dict[str, str | None]) -> None:
    """Erase these records' text from the cards that were compared with them.

    `kept` has the hashes that stay.
    """

    def without(body: dict[str, Any]) -> dict[str, Any]:
        gone = [
            one for one in body["mentions"] if kept.get(one["ref"]["id"], "") not in ("", one["ref"]["hash"])
        ]
        return body | {
            "mentions": [one | {"text": ERASED} if one in gone else one for one in body["mentions"]]
        }

    quoting = select(LinkRow.source).filter_by(relation=MENTIONS).where(LinkRow.target.in_(kept))
    for row in session.scalars(select(RecordRow).where(RecordRow.name.in_(quoting))).unique():
        row.body = without(row.body)
        for revision in session.scalars(select(RevisionRow).filter_by(record_id=row.id)):
            revision.body = without(revision.body)
