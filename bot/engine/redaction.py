"""Erases forgotten words from the records of other runs that repeat them, such as digests and answers."""

from collections.abc import Collection

from sqlalchemy import delete, select

from agents.records import Record
from bot.engine.run import Run, kind_of
from bot.store import forget, records
from bot.store.links import DRAWS_ON, MENTIONS
from bot.store.tables import LinkRow, RecordRow, ReplyRow, RunRow, StepRow


def erase(run: Run, erased: Collection[str]) -> None:
    """Erase the words of these records wherever they are repeated. Hashes and reviews stay as they were."""
    session = run.session
    while erased:
        erased = _erase_from_quoting(run, erased)
    # A step with no result has no record to say what it read. At worst, its call is paid for again.
    in_project = RunRow.channel.in_(run.project.channels)
    unfinished = select(StepRow.id).join(RunRow).where(in_project, StepRow.state != "done")
    session.execute(delete(ReplyRow).where(ReplyRow.step_id.in_(unfinished)))


def _erase_from_quoting(run: Run, erased: Collection[str]) -> list[str]:
    """Erase one level of copies. Return the records that lost words, as others may repeat those in turn."""
    session, changed, retitled = run.session, [], []
    drawing = select(LinkRow.source).filter_by(relation=DRAWS_ON).where(LinkRow.target.in_(erased))
    for row in session.scalars(select(RecordRow).where(RecordRow.name.in_(drawing))).unique().all():
        kind = kind_of(run.routing, row)
        before = kind.model_validate(row.body).card()
        for copy in records.copies(session, row):
            copy.body = kind.model_validate(copy.body).without(erased).model_dump(mode="json")
        if (after := kind.model_validate(row.body).card()) != before:
            changed.append(row)
            retitled += [row.name] * (after.text != before.text)
        for policy in run.policies_for(row):
            policy.on_redaction(run, row)
        session.execute(delete(ReplyRow).filter_by(run_id=row.run_id))
        run.also_changed.add(row.run_id)
    if changed:
        forget.erase_copies(session, changed, retitled)
        quoting = select(LinkRow.source).filter_by(relation=MENTIONS).where(LinkRow.target.in_(retitled))
        run.also_changed.update(session.scalars(select(RecordRow.run_id).where(RecordRow.name.in_(quoting))))
    return [row.name for row in changed]


def without_erased(run: Run, record: Record) -> Record:
    """Return a new draft without the words of any meeting that was forgotten while its agent was reading."""
    if not (erased := [name for name in record.draws_on if is_erased(run, name)]):
        return record
    run.session.execute(delete(ReplyRow).filter_by(run_id=run.row.id))
    return record.without(erased)


def is_erased(run: Run, name: str) -> bool:
    row = run.graph.row(name)
    return not row or (row.state == "given" and run.session.get_one(RunRow, row.run_id).state == "forgotten")
