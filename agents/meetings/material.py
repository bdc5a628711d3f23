"""Formats transcripts, drafts and a meeting's background for a prompt."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from agents.base import Context, Failure
from agents.records import Saved
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.transcript import Line
from agents.text.markdown import flat

Drafted = TypeVar("Drafted", bound=Item)

NOTES = (
    "These rows are notes about the meeting, by a person or a tool, and not anyone's own words. "
    "Notes record what was settled or assigned, and leave out the assent."
)


def numbered(lines: Iterable[Line]) -> str:
    """Format a transcript with one row a line, and a row of dots wherever lines are left out."""
    rows, last = list[str](), 0
    for line in lines:
        if line.from_notes and not rows:
            rows.append(NOTES)
        if line.n != last + 1:
            rows.append("...")
        rows.append(f"[{line.n}] {flat(line.speaker or '?')}: {flat(line.text)}")
        last = line.n
    return "\n".join(rows)


def glossary(ctx: Context) -> list[str]:
    return [flat(f"{term}: {meaning}") for term, meaning in sorted(ctx.project.glossary.items())]


def background(ctx: Context) -> dict[str, object]:
    """Return what `background.md` needs.

    It leaves out ids, file names and dates, which would defeat reuse.
    """
    if not isinstance(meeting := ctx.run.subject, Meeting):
        raise Failure("It needs a meeting, and this run did not start from one.")
    return {
        "comment": flat(meeting.comment),
        "glossary": glossary(ctx),
        "remarks": [flat(remark.text) for remark in ctx.step.remarks],
        "reviewed": sorted(flat(f"{r.kind}: {r.text}") for r in ctx.step.reviewed if isinstance(r, Item)),
    }


def in_order(drafts: Iterable[Saved[Drafted]]) -> list[Saved[Drafted]]:
    """Sort drafts into the meeting's order.

    They arrive in the order in which their agents finished, which varies.
    """
    return sorted(drafts, key=lambda d: ([e.line for e in d.record.evidence], d.record.kind, d.record.text))


def listed(drafts: Sequence[Saved[Item]]) -> str:
    """List the drafts, numbered from 1, for a checker to answer by."""
    rows = []
    for number, draft in enumerate(drafts, 1):
        item = draft.record
        cited = ", ".join(str(evidence.line) for evidence in item.evidence) or "none"
        owner = getattr(item, "owner", None)
        about = f"{item.kind}; owner {owner.name}" if owner else item.kind
        rows.append(flat(f"Draft {number} ({about}; lines {cited}): {item.text}"))
    return "\n".join(rows)
