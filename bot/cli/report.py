"""Formats a processed meeting as plain text."""

from collections.abc import Iterator

from agents.records.transcript import Evidence
from agents.text import clock, day
from bot.cli.drafting import Draft, ProcessedMeeting, RelatedRecord
from bot.routes import ROUTING
from bot.text import printable


def as_text(result: ProcessedMeeting) -> str:
    lines = [result.title, _about(result), *(f"Failed: {failure}" for failure in result.failures)]
    for title, entries in _sections(result):
        lines += ["", title.upper()]
        for entry in entries:
            lines += [
                "",
                _heading(entry),
                *(f"  {line}" for line in entry.text.splitlines()),
                *(f"  - {point}" for point in entry.points),
            ]
            lines += [f"  {detail}" for detail in _details(entry)]
            lines += [f"  > {quoted(evidence)}" for evidence in entry.evidence]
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
    return f"{held}.{kind} Drafted {source}. Nobody has approved this."


def _sections(result: ProcessedMeeting) -> Iterator[tuple[str, list[Draft]]]:
    for name, kind in ROUTING.kinds.items():
        if entries := [entry for entry in (*result.overview, *result.items) if entry.kind == name]:
            yield kind.plural, entries
    if result.set_aside:
        yield "Set aside", result.set_aside


def _heading(entry: Draft) -> str:
    return " · ".join((entry.id, *entry.labels))


def _details(entry: Draft) -> list[str]:
    facts = [f"{label}: {value}" for label, value in entry.facts]
    reason = [f"Set aside: {entry.reason}"] if entry.reason else []
    warnings = [f"Warning: {warning}" for warning in entry.warnings]
    return [*facts, *reason, *map(related, entry.relations), *warnings]


def quoted(evidence: Evidence) -> str:
    where = f"line {evidence.line}" if evidence.start is None else clock(evidence.start)
    return f"“{evidence.quote}” ({evidence.speaker or 'unknown speaker'}, {where})"
