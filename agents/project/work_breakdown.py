"""Progress by requirement, as Jira and GitHub were last seen."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from agents.base import Agent, Context
from agents.records.board import Board, Report
from agents.records.requirement import Requirement
from agents.reports.gaps import Lack, calls_for_work, gaps, utc_today
from agents.reports.work import AnyEntry, Work, abandoned, done, on_record, titled, with_status
from agents.text import clipped

STAGES = ("in review", "merged", "planned", "ticketed", "not started", "done")
"""In the order shown: what is under way comes first."""
DISAGREEMENTS = (Lack.UNMERGED, Lack.LEFT_OPEN, Lack.ABANDONED)


class Breakdown(Report, frozen=True):
    kind = "work breakdown"
    plural = "Work breakdown"


class WorkBreakdown(Agent[Board, Breakdown]):
    name = "work_breakdown"
    group = "project"
    title = "Work breakdown"
    produces = (Breakdown,)

    def run(self, subject: Board, ctx: Context) -> Sequence[Breakdown]:
        work = on_record(ctx.memory)
        doubts = {g.about: g.text for g in gaps(work, ctx.has, utc_today()) if g.lack in DISAGREEMENTS}
        staged = [(_stage(work, entry), entry) for entry in work.standing(Requirement)]
        staged = [(stage, e) for stage, e in staged if stage != "not started" or calls_for_work(e.record)]
        staged.sort(key=lambda pair: STAGES.index(pair[0]))
        counts = Counter(stage for stage, _ in staged)
        headline = (
            f"{counts.pop('done', 0)} of {len(staged)} done." if staged else "Nothing calls for work yet."
        )
        rows = ["\n".join(_lines(work, entry, stage, doubts)) for stage, entry in staged]
        return [Breakdown.of(headline, (f"{stage}: {count}" for stage, count in counts.items()), rows)]


def _stage(work: Work, entry: AnyEntry) -> str:
    tickets = [ticket for ticket in work.tickets(entry) if not abandoned(ticket)]
    # Work on an earlier wording is no progress on this one.
    pulls = [pull for pull in work.pulls(entry) if not pull.stale]
    if not all(map(done, pulls)):
        return "in review"
    if (tickets or pulls) and all(done(ticket) and not ticket.stale for ticket in tickets):
        return "done"
    if pulls:
        return "merged"
    if any(not plan.stale for plan in work.plans(entry)):
        return "planned"
    return "ticketed" if tickets else "not started"


def _lines(work: Work, entry: AnyEntry, stage: str, doubts: Mapping[str, str]) -> Iterator[str]:
    tickets = work.tickets(entry)
    yield titled(entry)
    places: list[AnyEntry] = [*tickets, *(work.pulls(entry) or work.plans(entry))]
    yield clipped(" · ".join((stage.capitalize(), *map(with_status, places))), 400)
    yield from (f"⚠️ {doubts[ticket.id]}" for ticket in tickets if ticket.id in doubts)


work_breakdown = WorkBreakdown()
