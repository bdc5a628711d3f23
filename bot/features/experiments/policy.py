"""Keeps an open decision's run up to date with the evidence that other runs hold."""

from collections.abc import Sequence

from sqlalchemy import select, update

from agents.interfaces.memory import Origin
from agents.records.experiments import Attachment, Bearing, Candidate, Opening, Passage
from agents.records.minutes import Decision
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.queries.entries import origin_of
from bot.store.links import DRAWS_ON
from bot.store.tables import LinkRow, RecordRow, RunRow


class EvidencePolicy(Policy):
    kinds = (Opening, Bearing)
    shows_privacy = (Attachment,)

    def origin(self, run: Run) -> Origin:
        """Name the run after its open decision, as the `Opening` that starts it says nothing."""
        return origin_of(run.row, run.subject.name, run.read(run.subject))

    def before_writes(self, run: Run) -> None:
        for row in run.records.values():
            record = run.read(row)
            if isinstance(record, Bearing) and (decision := run.graph.row(record.decision)):
                run.also_changed.add(decision.run_id)  # It is walked in the same commit.
            if row.state == "approved" and isinstance(record, Decision) and record.grounds:
                _keep_grounds(run, record)

    def fingerprint(self, run: Run) -> Sequence[object]:
        """Return something that changes whenever an open decision's evidence does."""
        if run.subject.kind != Opening.kind:
            return ()
        bearing = select(LinkRow.source).filter_by(relation=DRAWS_ON).where(LinkRow.target.in_(run.records))
        rows = select(RecordRow.name, RecordRow.hash, RecordRow.state).where(
            RecordRow.name.in_(bearing), RecordRow.kind.in_((Attachment.kind, Passage.kind))
        )
        # With the figures, or a detector that was already queued could be the last to look, at the old ones.
        figures = [[row.hash] for row in run.records.values() if row.kind == Candidate.kind]
        return [*sorted(map(list, run.session.execute(rows))), *figures]


def _keep_grounds(run: Run, decision: Decision) -> None:
    """Detach the decision's results from their files, so that deleting one in Slack does not unsettle it."""
    result_runs = select(RecordRow.run_id).where(RecordRow.name.in_([ref.id for ref in decision.built_on]))
    run.session.execute(update(RunRow).where(RunRow.id.in_(result_runs)).values(file=None))
