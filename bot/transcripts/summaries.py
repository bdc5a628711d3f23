"""Finds a tool's own summary in a file. A model wrote it, so it must never serve as evidence."""

import re
from collections.abc import Sequence

from bot.transcripts import markup
from bot.transcripts.text import ends_sentence

_HEADING = re.compile(
    r"(?:(?:ai|meeting|suggested|key|quick) )?"
    r"(?:summary|summary keywords|overview|details|recap|outline|action items|next steps|takeaways):?",
    re.I,
)
_INLINE = re.compile(r"\**(?:AI|Meeting) (?:summary|recap)\**:", re.I)
_TRANSCRIPT = re.compile(r"(?:📖 ?|Full |Meeting )?(?:Transcript|TRANSCRIPT):?|(?:Full|Meeting) transcript:?")


def is_heading(row: str) -> bool:
    return len(row) < 60 and bool(_HEADING.fullmatch(markup.bare(row)))


def opens(rows: Sequence[str], at: int) -> bool:
    """Return whether a summary begins at this row. A lone "details" may be part of a wrapped sentence."""
    row = rows[at]
    if not is_heading(row):
        return bool(_INLINE.match(row))
    marked = row.endswith(":") or markup.bare(row) != row.strip()
    apart = at == 0 or not rows[at - 1] or ends_sentence(rows[at - 1])
    return (marked and apart) or ((marked or apart) and not row.islower())


def end_of_opening(rows: Sequence[str]) -> int:
    """Return the index of the row after "Transcript" in a file that opens with a summary, or else 0."""
    heading = next(
        (at for at, row in enumerate(rows) if len(row) < 60 and _TRANSCRIPT.fullmatch(markup.bare(row))), 0
    )
    return heading + 1 if any(opens(rows, at) for at in range(heading)) else 0
