"""Reports the approved requirements that have had no ticket or mention since."""

from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.interfaces.reports import Reports
from agents.records.board import Board, Report
from agents.reports.gaps import QUIET_DAYS


class Silence(Report, frozen=True):
    kind = "list of what has gone quiet"
    plural = "Gone quiet"


class StaleDetector(Agent[Board, Silence]):
    name = "stale_detector"
    group = "requirements"
    title = "Gone quiet"
    produces = (Silence,)

    def run(self, subject: Board, ctx: Context) -> Sequence[Silence]:
        quiet = ctx.use(Reports).listed("quiet")
        if not (quiet.total or ctx.step.so_far(Silence)):
            raise NothingToDo
        advice = f"Take up or withdraw what has been quiet for {QUIET_DAYS} days or more ({quiet.total})."
        return [
            Silence.of(advice if quiet.total else "Nothing is quiet any more.", (), quiet.first, quiet.more)
        ]


stale_detector = StaleDetector()
