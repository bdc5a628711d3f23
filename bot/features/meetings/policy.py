"""Keeps a Slack thread's decision from being logged twice."""

from collections.abc import Sequence

from agents.records import Record
from agents.records.meeting import Discussion
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.store import records


class DiscussionPolicy(Policy):
    kinds = (Discussion,)

    def reviewed_elsewhere(self, run: Run, kinds: Sequence[type[Record]]) -> Sequence[Record]:
        if not run.row.thread:
            return ()
        logged = records.logged_before(run.session, run.row, [kind.kind for kind in kinds])
        return [run.routing.kinds[row.kind].model_validate(row.body) for row in logged]
