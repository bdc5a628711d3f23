"""Reads text by a layout that a model describes, if the layout fits the file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from agents.records import short_hash
from agents.text.credentials import masked_lines
from bot.transcripts.errors import NotATranscript
from bot.transcripts.layout import Layout
from bot.transcripts.layouts import recognise, text
from bot.transcripts.turns import ParsedFile

Describe = Callable[[str, str], Layout | None]
"""Is given a sample of a file and the file's hash, and returns its layout if it has one."""

FIRST_ROWS, LAST_ROWS = 150, 50
SAMPLE_CHARACTERS = 30_000


def read(rows: Sequence[str], describe: Describe) -> tuple[ParsedFile, str | None]:
    """Read a file that was asked for. Also return its hash, if its layout had to be described."""
    inferred: ParsedFile | NotATranscript
    try:
        inferred = recognise(rows, asked=True)
        if inferred.format != "prose" and not inferred.doubtful:
            return inferred, None
    except NotATranscript as refusal:
        # A transcript in XML looks like code, and some look like logs.
        inferred = refusal
    file_hash = short_hash(rows)
    layout = describe(_sample(rows), file_hash)
    parsed = (layout and _applied(rows, layout)) or inferred
    if isinstance(parsed, NotATranscript):
        raise parsed
    return parsed, file_hash


def _sample(rows: Sequence[str]) -> str:
    """Return the first and last rows with their numbers. They are masked first, as a cut could hide a key."""
    filled = [(number, row) for number, row in enumerate(masked_lines(rows)[0], 1) if row]
    shown = filled if len(filled) <= FIRST_ROWS + LAST_ROWS else filled[:FIRST_ROWS] + filled[-LAST_ROWS:]
    half = SAMPLE_CHARACTERS // len(shown) // 2
    written = [f"{n}|{row if len(row) <= 2 * half else f'{row[:half]}[…]{row[-half:]}'}" for n, row in shown]
    if len(shown) < len(filled):
        written.insert(FIRST_ROWS, "[…]")
    return "\n".join(written)


def _applied(rows: Sequence[str], layout: Layout) -> ParsedFile | None:
    """Return the turns, unless the layout leaves out what the model never saw, or much of the file."""
    above, below = rows[: max(layout.first_row - 1, 0)], rows[max(layout.last_row or len(rows), 0) :]
    if sum(map(bool, above)) > FIRST_ROWS or sum(map(bool, below)) > LAST_ROWS:
        return None
    if not (parsed := text.read(rows, layout)):
        return None
    speakers = [turn.speaker for turn in parsed.turns if turn.speaker]
    # Headings taken for speakers never come back.
    if len(parsed.turns) < 2 or (len(speakers) > 12 and len(set(speakers)) == len(speakers)):
        return None
    # What a tool writes around the speech repeats, so it holds few of the file's different words.
    body = rows[len(above) : len(rows) - len(below)]
    kept = _words([*speakers, *layout.turns, *layout.ignored, *(turn.text for turn in parsed.turns)])
    within, in_all = _words(body), _words(rows)
    if len(kept & within) < 0.9 * len(within) or len(kept & in_all) < 0.3 * len(in_all):
        return None
    return replace(parsed, format="described")


def _words(texts: Sequence[str]) -> set[str]:
    """Return the different words, without ids and times."""
    return {word for one in texts for word in re.findall(r"\w+", one) if word.isalpha()}
