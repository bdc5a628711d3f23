"""What was approved, and has had no ticket or mention since."""

from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.records.board import Board, Report
from agents.records.requirement import Requirement
from agents.reports.gaps import QUIET_DAYS, Lack, gaps, utc_today
from agents.reports.work import on_record
from agents.text import clipped


class Silence(Report, frozen=True):
    kind = "list of what has gone quiet"
    plural = "Gone quiet"


class StaleDetector(Agent[Board, Silence]):
    name = "stale_detector"
    group = "requirements"
    title = "Gone quiet"
    produces = (Silence,)

    def run(self, subject: Board, ctx: Context) -> Sequence[Silence]:
        work = on_record(ctx.memory)
        texts = {entry.id: clipped(entry.record.text, 150) for entry in work.all(Requirement)}
        quiet = [gap for gap in gaps(work, ctx.has, utc_today()) if gap.lack is Lack.QUIET]
        if not (quiet or ctx.so_far(Silence)):
            raise NothingToDo
        advice = f"Take up or withdraw what has been quiet for {QUIET_DAYS} days or more ({len(quiet)})."
        rows = [f"{gap.text}\n{texts[gap.about]}" for gap in quiet]
        return [Silence.of(advice if quiet else "Nothing is quiet any more.", (), rows)]


stale_detector = StaleDetector()
