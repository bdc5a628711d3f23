"""Works out the lines of the project's reports, for some records.

A line depends only on the records that are linked to its own, so the lines can be stored, and made again
for just those that a change reaches.
"""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agents.base import Capabilities
from agents.interfaces.memory import Entry, PullState
from agents.interfaces.reports import ListName
from agents.records import Record
from agents.records.adr import Adr
from agents.records.item import Item
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.records.transcript import credited
from agents.reports.gaps import Gap, GapKind, calls_for_work, gaps
from agents.reports.work import AnyEntry, Work, abandoned, done, titled, with_status
from agents.text import clipped

BROKEN, WHOLE = "broken", "whole"
"""The labels of the matrix's lines."""
STAGES = ("in review", "merged", "planned", "ticketed", "not started", "done")
"""The labels of the breakdown's lines, in the order shown: what is under way comes first."""
DISAGREEMENTS = (GapKind.UNMERGED, GapKind.LEFT_OPEN, GapKind.ABANDONED)
RANKS_PER_KIND = 8


@dataclass(frozen=True)
class Line:
    list: ListName
    about: str
    """A record's id. Lines of the same rank are in the order of these records."""
    rank: int = 0
    label: str = ""
    text: str = ""
    since: dt.date = dt.date.min
    """The first day on which it is listed."""


def lines(work: Work, has: Capabilities) -> Iterator[Line]:
    entries = {entry.id: entry for entry in work.all(Record)}
    found = gaps(work, has, dt.date.max)
    loud = [gap for gap in found if gap.kind is not GapKind.QUIET]
    for gap in found:
        if gap.kind is GapKind.QUIET:
            text = f"{gap.text}\n{clipped(entries[gap.about].record.card().text, 150)}"
            yield Line("quiet", gap.about, label=gap.kind.value, text=text, since=gap.since)
        else:
            yield Line("gaps", gap.about, list(GapKind).index(gap.kind), gap.kind.value)
    yield from _matrix(work, entries, loud)
    yield from _breakdown(work, {gap.about: gap.text for gap in found if gap.kind in DISAGREEMENTS})
    yield from (Line("progress", one.id) for one in work.all(Ticket) if one.placed)
    yield from (Line("progress", one.id) for one in work.all(Requirement) if work.pulls(one))


def chains(work: Work, found: Sequence[Gap], always: tuple[type[Item], ...]) -> dict[str, list[Gap]]:
    """Return each chain's gaps, by the id of the record that it begins with.

    An item begins one if it led somewhere, or is of the kinds `always`. So does whatever else has a gap.
    """
    heads: dict[str, str] = {}
    lacking: dict[str, list[Gap]] = {}
    for item in work.in_force(Item):
        made = [one for stage in _made_from(work, item).values() for one in stage]
        if made or isinstance(item.record, always):
            lacking[item.id] = []
            heads.update(
                (one.id, item.id) for one in (*made, *work.shipped_pulls(item)) if isinstance(one, Entry)
            )
    for gap in found:
        lacking.setdefault(heads.get(gap.about, gap.about), []).append(gap)
    return lacking


def _matrix(work: Work, entries: Mapping[str, AnyEntry], found: Sequence[Gap]) -> Iterator[Line]:
    for name, lacking in chains(work, found, always=(Requirement,)).items():
        text = "\n".join(_chain(work, entries[name], lacking))
        if lacking:
            gravest = lacking[0]
            yield Line("matrix", gravest.about, _rank(gravest.kind, entries[gravest.about]), BROKEN, text)
        else:
            yield Line("matrix", name, len(GapKind) * RANKS_PER_KIND, WHOLE, text)


def _rank(gap: GapKind, entry: AnyEntry) -> int:
    """Return a number that sorts gaps as `gaps` does: by gravity, then by kind, with the approved first."""
    is_ticket = isinstance(entry.record, Ticket) and gap is not GapKind.EDITED
    kind = 2 if isinstance(entry.record, PullRequest) else int(is_ticket)
    return list(GapKind).index(gap) * RANKS_PER_KIND + 2 * kind + (entry.state != "approved")


def _made_from(work: Work, entry: AnyEntry) -> dict[str, Sequence[AnyEntry | PullState]]:
    return {
        "ADR": work.made_from(entry, Adr),
        "Ticket": work.made_from(entry, Ticket),
        "Plan": work.plans(entry),
        "Pull request": work.pulls(entry),
    }


def _chain(work: Work, entry: AnyEntry, lacking: Sequence[Gap]) -> Iterator[str]:
    yield titled(entry)
    if said := next((one for one in (entry, *work.repeats(entry)) if one.record.evidence), None):
        line = said.record.evidence[0]
        yield f"“{clipped(line.quote, 120)}” — {clipped(credited(line), 40)}, {said.origin.id}"
    stages = _made_from(work, entry).items()
    if cells := [f"{name}: {', '.join(map(with_status, made))}" for name, made in stages if made]:
        yield clipped(" → ".join(cells), 400)
    yield from (f"⚠️ {gap.text}" for gap in lacking)


def _breakdown(work: Work, doubts: Mapping[str, str]) -> Iterator[Line]:
    for entry in work.in_force(Requirement):
        stage, tickets = stage_of(work, entry), work.tickets(entry)
        if stage != "not started" or calls_for_work(entry.record):
            places: list[AnyEntry | PullState] = [*tickets, *(work.pulls(entry) or work.plans(entry))]
            progress = clipped(" · ".join((stage.capitalize(), *map(with_status, places))), 400)
            warnings = (f"⚠️ {doubts[ticket.id]}" for ticket in tickets if ticket.id in doubts)
            text = "\n".join((titled(entry), progress, *warnings))
            yield Line("breakdown", entry.id, STAGES.index(stage), stage, text)


def stage_of(work: Work, entry: AnyEntry) -> str:
    tickets = [ticket for ticket in work.tickets(entry) if not abandoned(ticket)]
    # Work on an earlier wording is no progress on this one.
    pulls = [pull for pull in work.pulls(entry) if not pull.stale]
    if any(pull.open for pull in pulls):
        return "in review"
    if (tickets or pulls) and all(done(ticket) and not ticket.stale for ticket in tickets):
        return "done"
    if pulls:
        return "merged"
    if any(not plan.stale for plan in work.plans(entry)):
        return "planned"
    return "ticketed" if tickets else "not started"
