"""Reads text by a layout that a model describes, if the layout fits the file."""

import html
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

_TAG = re.compile(r"\s*+</?[A-Za-z][^<>]{0,500}>")
_XML_FIELD = re.compile(r'[<\s](title|date)(?:="|>)([^"<]{1,200})["<]', re.I)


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
    parsed = _by_description(rows, describe, file_hash) or inferred
    if isinstance(parsed, NotATranscript):
        raise parsed
    return parsed, file_hash


def _by_description(rows: Sequence[str], describe: Describe, file_hash: str) -> ParsedFile | None:
    if is_xml := rows[0].startswith("<") and rows[-1].lstrip().startswith("</"):
        rows = [" ".join(html.unescape(row).splitlines()) for row in rows]
    if not (layout := describe(_sample(rows), file_hash)):
        return None
    parsed = _applied(rows, layout) or _applied(rows, _untimed(layout))
    return _out_of_xml(parsed) if parsed and is_xml else parsed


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


def _untimed(layout: Layout) -> Layout:
    """Return the layout with its times left out. A time that is a bare number has no known unit."""
    return layout.model_copy(update={"turns": tuple(one.replace("{time}", "{any}") for one in layout.turns)})


def _out_of_xml(parsed: ParsedFile) -> ParsedFile | None:
    """Keep only the title and the date of the header's markup. A tag among the words may be a missed turn."""
    if any(_TAG.match(row) for turn in parsed.turns for row in turn.rows):
        return None
    return replace(parsed, header=list(map(": ".join, _XML_FIELD.findall("\n".join(parsed.header)))))


def _words(texts: Sequence[str]) -> set[str]:
    """Return the different words, without ids and times."""
    return {word for one in texts for word in re.findall(r"\w+", one) if word.isalpha()}
