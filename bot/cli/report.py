"""Formats a processed meeting as plain text: its key items in full, and then a line for each minor one."""

from collections.abc import Iterator, Sequence

from agents.records.transcript import FROM_NOTES, Evidence, credited
from agents.text import clock, counted, day
from bot.cli.drafting import Draft, ProcessedMeeting, RelatedRecord
from bot.routes import ROUTING
from bot.text import printable


def as_text(result: ProcessedMeeting) -> str:
    lines = [result.title, _about(result), *(f"Failed: {failure}" for failure in result.failures)]
    drafts = [*result.overview, *result.items]
    for name, kind in ROUTING.kinds.items():
        lines += _in_full(kind.plural, [one for one in drafts if one.kind == name and one.weight == "key"])
    if minor := [one for one in drafts if one.weight == "minor"]:
        lines += ["", "SMALLER POINTS (--json has their quotes)", "", *map(in_one_line, minor)]
    lines += _in_full("Set aside", result.set_aside)
    return "\n".join(map(printable, lines))


def related(other: RelatedRecord) -> str:
    said = f": “{other.text}”" if other.text else "."
    return f"{other.relation.capitalize()} {other.id}, of {day(other.date)}{said}"


def _about(result: ProcessedMeeting) -> str:
    source = (
        "offline, by plain rules" if result.mode == "offline" else f"by Claude, for ${result.cost_usd:.2f}"
    )
    held = f"{day(result.date)}{' (assumed)' * result.date_assumed}"
    kind = "" if result.meeting_kind == "team" else f" Read as a {result.meeting_kind} meeting."
    notes = f" All of this is {FROM_NOTES}." * result.from_notes
    return f"{held}.{kind}{notes} Drafted {source}. Nobody has approved this."


def _in_full(title: str, entries: Sequence[Draft]) -> Iterator[str]:
    if entries:
        yield from ("", title.upper())
    for entry in entries:
        yield from ("", _heading(entry))
        yield from (f"  {line}" for line in entry.text.splitlines())
        yield from (f"  - {point}" for point in entry.points)
        yield from (f"  {detail}" for detail in _details(entry))
        yield from (f"  > {quoted(evidence)}" for evidence in entry.evidence)


def in_one_line(entry: Draft) -> str:
    owner = f" ({entry.owner})" if entry.owner else ""
    warned = f" [{counted(len(entry.warnings), 'warning')}]" if entry.warnings else ""
    return f"{entry.id}  {' '.join(entry.text.split())}{owner}{warned}"


def _heading(entry: Draft) -> str:
    return " · ".join((entry.id, *entry.labels))


def _details(entry: Draft) -> list[str]:
    facts = [f"{label}: {value}" for label, value in entry.facts]
    reason = [f"Set aside: {entry.reason}"] if entry.reason else []
    warnings = [f"Warning: {warning}" for warning in entry.warnings]
    return [*facts, *reason, *map(related, entry.relations), *warnings]


def quoted(evidence: Evidence) -> str:
    where = f"line {evidence.line}" if evidence.start is None else clock(evidence.start)
    return f"“{evidence.quote}” ({credited(evidence, 'unknown speaker')}, {where})"
