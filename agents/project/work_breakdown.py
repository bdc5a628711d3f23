"""Reports progress by requirement, as Jira and GitHub were last seen."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.interfaces.reports import Reports
from agents.records.board import Board, Report


class Breakdown(Report, frozen=True):
    kind = "work breakdown"
    plural = "Work breakdown"


class WorkBreakdown(Agent[Board, Breakdown]):
    name = "work_breakdown"
    group = "project"
    title = "Work breakdown"
    produces = (Breakdown,)

    def run(self, subject: Board, ctx: Context) -> Sequence[Breakdown]:
        rows = ctx.use(Reports).listed("breakdown")
        done = rows.counts.get("done", 0)
        headline = f"{done} of {rows.total} done." if rows.total else "Nothing calls for work yet."
        counts = (f"{stage}: {count}" for stage, count in rows.counts.items() if stage != "done")
        return [Breakdown.of(headline, counts, rows.first, rows.more)]


work_breakdown = WorkBreakdown()
