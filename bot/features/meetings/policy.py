"""Keeps a Slack thread's decision from being logged twice."""

from collections.abc import Sequence

from sqlalchemy import select

from agents.records import Record
from agents.records.meeting import Discussion
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.store.tables import RecordRow, RunRow


class DiscussionPolicy(Policy):
    kinds = (Discussion,)

    def reviewed_elsewhere(self, run: Run, kinds: Sequence[type[Record]]) -> Sequence[Record]:
        """Return what earlier requests drafted from this thread, less what was rejected or set aside."""
        if not run.row.thread:
            return ()
        in_thread = select(RunRow.id).filter_by(channel=run.row.channel, thread=run.row.thread, file=None)
        query = select(RecordRow).where(
            RecordRow.run_id.in_(in_thread.where(RunRow.id < run.row.id)),
            RecordRow.state.in_(("checking", "open", "approved")),
            RecordRow.kind.in_([kind.kind for kind in kinds]),
        )
        logged = run.session.scalars(query).unique()
        return [run.routing.kinds[row.kind].model_validate(row.body) for row in logged]
