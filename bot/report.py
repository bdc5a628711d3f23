"""Writes a processed meeting out for people: as plain text, or as Markdown."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from agents.markdown import literal
from agents.text import day
from agents.transcript import Evidence
from bot.routes import ROUTING
from bot.terminal import Entry, Processed
from bot.text import clock, printable


def save(result: Processed, folder: Path) -> Path:
    """As Markdown and JSON, under a name that overwrites nothing."""
    stem = Path(result.file).stem
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(n for n in names if not any((folder / f"{n}{end}").exists() for end in (".md", ".json")))
    (folder / f"{name}.json").write_text(result.model_dump_json(indent=2) + "\n", "utf-8")
    (folder / f"{name}.md").write_text(as_markdown(result), "utf-8")
    return folder / f"{name}.md"


def as_text(result: Processed) -> str:
    lines = [result.title, _about(result), *(f"Failed: {failure}" for failure in result.failures)]
    for title, entries in _sections(result):
        lines += ["", title.upper()]
        for entry in entries:
            lines += [
                "",
                f"{_heading(entry)}",
                f"  {entry.text}",
                *(f"  - {point}" for point in entry.points),
            ]
            lines += [f"  {detail}" for detail in _details(entry)]
            lines += [f"  > {_quote(evidence)}" for evidence in entry.evidence]
    return "\n".join(map(printable, lines))


def as_markdown(result: Processed) -> str:
    lines = [f"# {literal(result.title)}", "", _about(result)]
    for failure in result.failures:
        lines += ["", f"**Failed:** {literal(failure)}"]
    for title, entries in _sections(result):
        lines += ["", f"## {title}"]
        for entry in entries:
            lines += ["", f"### {literal(_heading(entry))}", "", literal(entry.text)]
            if details := [*entry.points, *_details(entry)]:
                lines += ["", *(f"- {literal(detail)}" for detail in details)]
            for evidence in entry.evidence:
                lines += ["", f"> {literal(_quote(evidence))}"]
    return "\n".join(lines) + "\n"


def _about(result: Processed) -> str:
    source = (
        "offline, by plain rules" if result.mode == "offline" else f"by Claude, for ${result.cost_usd:.2f}"
    )
    return (
        f"{day(result.date)}{' (assumed)' * result.date_assumed}. Drafted {source}. Nobody has approved this."
    )


def _sections(result: Processed) -> Iterator[tuple[str, list[Entry]]]:
    for name, kind in ROUTING.kinds.items():
        if entries := [entry for entry in (*result.overview, *result.items) if entry.kind == name]:
            yield kind.plural, entries
    if result.set_aside:
        yield "Set aside", result.set_aside


def _heading(entry: Entry) -> str:
    return " · ".join((entry.id, *entry.labels))


def _details(entry: Entry) -> list[str]:
    facts = [f"{label}: {value}" for label, value in entry.facts]
    reason = [f"Set aside: {entry.reason}"] if entry.reason else []
    return [*facts, *reason, *(f"Warning: {warning}" for warning in entry.warnings)]


def _quote(evidence: Evidence) -> str:
    where = f"line {evidence.line}" if evidence.start is None else clock(evidence.start)
    return f"“{evidence.quote}” ({evidence.speaker or 'unknown speaker'}, {where})"
