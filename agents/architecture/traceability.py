"""Reports the chain from each requirement to its pull request, and where it breaks."""

from collections.abc import Sequence

from agents.architecture.pull_trace import trace_of
from agents.base import Agent, Context
from agents.interfaces.reports import Reports
from agents.records.board import Board, Report
from agents.records.pull import Pull
from agents.records.verdict import Trace
from agents.reports.lines import BROKEN
from agents.reports.linked_ticket import look_up


class Matrix(Report, frozen=True):
    kind = "traceability matrix"
    plural = "Traceability"


class Traceability(Agent[Board | Pull, Matrix | Trace]):
    name = "traceability"
    group = "architecture"
    title = "Traceability"
    produces = (Matrix, Trace)

    def run(self, subject: Board | Pull, ctx: Context) -> Sequence[Matrix | Trace]:
        if isinstance(subject, Pull):
            if (asked := look_up(subject, ctx)).failure:
                raise asked.failure
            return [trace_of(subject, asked)]
        reports = ctx.use(Reports)
        rows = reports.listed("matrix")
        if not rows.total:
            headline = "No requirement is approved yet."
        elif broken := rows.counts.get(BROKEN):
            headline = f"{broken} of {rows.total} {'has' if broken == 1 else 'have'} a gap."
        else:
            headline = "No gaps."
        return [Matrix.of(headline, reports.listed("gaps").tally, rows.first, rows.more)]


traceability = Traceability()
