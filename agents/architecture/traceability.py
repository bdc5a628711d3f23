"""The chain from each requirement to its pull request, and where it breaks."""

from collections.abc import Iterator, Sequence

from agents.architecture.pull_trace import trace_of
from agents.base import Agent, Context
from agents.records import Record
from agents.records.adr import Adr
from agents.records.board import Board, Report
from agents.records.meeting import Item
from agents.records.pull import Pull
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.records.verdict import Trace
from agents.reports.gaps import Gap, Lack, gaps, tally, utc_today
from agents.reports.linked_ticket import look_up
from agents.reports.work import AnyEntry, Work, on_record, titled, with_status
from agents.text import clipped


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
        work = on_record(ctx.memory)
        found = [gap for gap in gaps(work, ctx.has, utc_today()) if gap.lack is not Lack.QUIET]
        rows = _rows(work, found)
        broken = sum(bool(lacking) for _, lacking in rows)
        headline = (
            f"{broken} of {len(rows)} {'has' if broken == 1 else 'have'} a gap." if broken else "No gaps."
        )
        lines = ["\n".join(_lines(work, entry, lacking)) for entry, lacking in rows]
        return [Matrix.of(headline if rows else "No requirement is approved yet.", tally(found), lines)]


def _rows(work: Work, found: Sequence[Gap]) -> list[tuple[AnyEntry, list[Gap]]]:
    """Every requirement, each decision or action that led somewhere, and whatever else has a gap."""
    heads: dict[str, str] = {}
    rows: dict[str, list[Gap]] = {}
    for item in work.standing(Item):
        made = [one for stage in _stages(work, item).values() for one in stage]
        if made or isinstance(item.record, Requirement):
            rows[item.id] = []
            heads.update((one.id, item.id) for one in made)
    broken: dict[str, list[Gap]] = {}
    for gap in found:
        broken.setdefault(heads.get(gap.about, gap.about), []).append(gap)
    entries = {entry.id: entry for entry in work.all(Record)}
    return [(entries[name], broken.get(name, [])) for name in broken | rows]


def _stages(work: Work, entry: AnyEntry) -> dict[str, Sequence[AnyEntry]]:
    return {
        "ADR": work.made_from(entry, Adr),
        "Ticket": work.made_from(entry, Ticket),
        "Plan": work.plans(entry),
        "Pull request": work.pulls(entry),
    }


def _lines(work: Work, entry: AnyEntry, lacking: Sequence[Gap]) -> Iterator[str]:
    yield titled(entry)
    if said := next((one for one in (entry, *work.repeats(entry)) if one.record.evidence), None):
        line = said.record.evidence[0]
        speaker = clipped(line.speaker or "Unknown speaker", 40)
        yield f"“{clipped(line.quote, 120)}” — {speaker}, {said.origin.id}"
    stages = _stages(work, entry).items()
    if cells := [f"{name}: {', '.join(map(with_status, made))}" for name, made in stages if made]:
        yield clipped(" → ".join(cells), 400)
    yield from (f"⚠️ {gap.text}" for gap in lacking)


traceability = Traceability()
