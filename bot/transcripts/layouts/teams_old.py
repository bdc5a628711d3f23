"""Reads the old Teams .docx, and text copied from it: a timing row, a name, then the words."""

from collections.abc import Sequence

from bot.transcripts import markup, names
from bot.transcripts.layouts import cues
from bot.transcripts.text import ends_sentence
from bot.transcripts.turns import ParsedFile, Turn


def read(rows: Sequence[str]) -> ParsedFile | None:
    if rows[0].lstrip().startswith("WEBVTT") or not any("-->" in row for row in rows[:60]):
        return None
    header, blocks = cues.split(rows)
    bodies = [[row for row in cue.rows if row] for cue in blocks]
    labels = [body[0] for body in bodies if len(body) > 1 and _is_name(body[0])]
    if len(labels) * 6 < sum(map(bool, rows)) or any(cue.id.isdecimal() for cue in blocks):
        return None
    above = [row for row in (*header, blocks[0].id) if row]
    if markup.opens_quotation(above):
        return None
    speakers = set(labels)
    turns = [
        Turn(body[0], body[1:], cue.start, cue.end)
        if body[0] in speakers
        else Turn(None, body, cue.start, cue.end)
        for cue, body in zip(blocks, bodies, strict=True)
        if body
    ]
    # A copy often starts just below the first timing row.
    if len(above) > 1 and above[-2] in speakers:
        turns.insert(0, Turn(above[-2], above[-1:]))
    return ParsedFile("teams-old", turns)


def _is_name(row: str) -> bool:
    if len(row) > 80 or ": " in row or row.startswith("("):
        return False
    return names.looks_like_name(row) and not (ends_sentence(row) and " " not in row)
