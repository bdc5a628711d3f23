"""An open decision's run keeps up with evidence that other runs hold."""

from sqlalchemy import select, update

from agents.records.experiments import Attachment, Bearing, Candidate, Opening, Passage
from agents.requirements.minutes import Decision
from bot.engine.run import Run
from bot.store.links import DRAWS_ON
from bot.store.tables import LinkRow, RecordRow, RunRow


def pass_on(run: Run) -> None:
    """Has the decisions that this run's records bear on walked in the same commit."""
    for row in run.records.values():
        if isinstance(record := run.read(row), Bearing) and (decision := run.graph.row(record.decision)):
            run.also_changed.add(decision.run_id)


def keep_grounds(run: Run) -> None:
    """Tidying a file out of Slack must not unsettle a decision that has been taken on its figures."""
    for row in run.records.values():
        if row.state == "approved" and isinstance(record := run.read(row), Decision) and record.grounds:
            homes = select(RecordRow.run_id).where(RecordRow.name.in_([ref.id for ref in record.built_on]))
            run.session.execute(update(RunRow).where(RunRow.id.in_(homes)).values(file=None))


def state_of(run: Run) -> list[list[str]]:
    """Changes whenever a decision's evidence does. Empty for any other run."""
    if not isinstance(run.read(run.subject), Opening):
        return []
    bearing = select(LinkRow.source).filter_by(relation=DRAWS_ON).where(LinkRow.target.in_(run.records))
    rows = select(RecordRow.name, RecordRow.hash, RecordRow.state).where(
        RecordRow.name.in_(bearing), RecordRow.kind.in_((Attachment.kind, Passage.kind))
    )
    # With the figures, or a detector that was already queued could be the last to look, at the old ones.
    figures = [[row.hash] for row in run.records.values() if row.kind == Candidate.kind]
    return [*sorted(map(list, run.session.execute(rows))), *figures]
