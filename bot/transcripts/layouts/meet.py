"""Reads Google Meet's transcript, alone or below Gemini's notes."""

import re
from collections.abc import Sequence

from bot.transcripts import markup, summaries, times
from bot.transcripts.errors import Unreadable
from bot.transcripts.layouts import plain
from bot.transcripts.turns import Kind, ParsedFile

_NOTICE = re.compile(
    r"(?:Meeting|Transcription) ended after \d[\d:]{3,8}\W{0,4}"
    r"|This editable transcript was computer generated.*"
)
_NOTES = re.compile(r"📝 ?Notes|You should review Gemini['’]s notes.*|Notes by Gemini")
_TRANSCRIPT = re.compile(r"(?:📖 ?)?Transcript")
_TITLE = re.compile(r".{1,200} [-–] Transcript")
_MARKER = re.compile(times.TIME)


def read(rows: Sequence[str]) -> ParsedFile | None:
    bare = [markup.bare(row) for row in rows]
    gemini = any(map(_NOTES.fullmatch, bare))
    signed = (
        gemini or any(map(_NOTICE.fullmatch, bare)) or (_TITLE.fullmatch(bare[0]) and "Attendees" in bare[:4])
    )
    if not signed or markup.has_code_block(rows):
        return None
    opening = next((at for at, row in enumerate(bare) if _TRANSCRIPT.fullmatch(row)), None)
    marker = next((at for at, row in enumerate(bare) if _MARKER.fullmatch(row)), None)
    summary = next((at for at in range(len(rows)) if summaries.opens(rows, at)), None)
    if gemini or (summary is not None and summary < (marker or opening or 0)):
        gemini, start = True, _below_notes(bare) if marker is None else marker
        if start is None:
            raise Unreadable("These are Gemini's notes, with no speech. Download the Transcript tab as well.")
    elif opening is not None:
        start = opening + 1
    elif "Attendees" in bare[:6]:
        start = [at for at, row in enumerate(bare) if row and at >= bare.index("Attendees")][:2][-1] + 1
    else:
        start = 1 if _TITLE.fullmatch(bare[0]) else 0
    body = [markup.unescaped(rows[at]) for at in range(start, len(rows)) if not _NOTICE.fullmatch(bare[at])]
    above, turns = plain.turns_of(body, Kind.CAPTION)
    header = [row for row, text in zip(rows[:start], bare, strict=False) if not _NOTES.fullmatch(text)]
    return ParsedFile("gemini" if gemini else "meet", turns, header + above)


def _below_notes(rows: Sequence[str]) -> int | None:
    """Find the "Transcript" heading below the notes. Above them, it is only the name of an attachment."""
    notes = max((at for at, row in enumerate(rows) if summaries.is_heading(row)), default=0)
    return next((at for at in range(notes, len(rows)) if _TRANSCRIPT.fullmatch(rows[at])), None)
