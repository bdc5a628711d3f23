"""Reads a file's bytes as a transcript, or refuses the file and says why."""

import datetime as dt

from agents.records.transcript import Transcript
from agents.text.encoding import decoded
from bot.transcripts import described, detection, structured, title_and_date
from bot.transcripts.decoding import MAX_BYTES, rows_of
from bot.transcripts.described import Describe
from bot.transcripts.errors import MAX_WORDS, TOO_LONG, MayBeAMeeting, NotATranscript, Unreadable
from bot.transcripts.layouts import recognise
from bot.transcripts.lines import lines_of
from bot.transcripts.text import count_words

__all__ = ["MAX_BYTES", "MAX_WORDS", "Describe", "MayBeAMeeting", "NotATranscript", "Unreadable", "read"]


def read(data: bytes, asked: bool = False, describe: Describe | None = None) -> Transcript:
    """Return the file's transcript.

    A plain upload is taken, or raises `MayBeAMeeting`, or is something else and raises `NotATranscript`. When
    a person `asked` for this very file, notes are read too, and text with no layout has the format "prose".
    Before it comes to that, or to a refusal of the text, `describe` is asked for the layout.
    """
    if len(data) > MAX_BYTES and not asked:
        # A big log is left alone like a small one.
        opening = (decoded(data[:20_000]) or "").splitlines()[:-1]
        if opening and not any("-->" in row for row in opening) and (what := detection.other_kind(opening)):
            raise NotATranscript.but(what)
    rows = rows_of(data)
    parsed, file_hash = structured.read(rows, asked), None
    if not parsed and asked and describe:
        parsed, file_hash = described.read(rows, describe)
    parsed = parsed or recognise(rows, asked)
    if sum(count_words(turn.text) for turn in parsed.turns) > MAX_WORDS:
        raise Unreadable(TOO_LONG)
    lines = lines_of(parsed.turns)
    if not lines:
        raise Unreadable(
            "This transcript has no speech in it. Check that transcription was on, and export it again."
        )
    day = title_and_date.day(parsed.header)
    return Transcript(
        format=parsed.format,
        lines=lines,
        title=title_and_date.title(parsed.header),
        date=dt.date(day.year, day.month, day.day) if day and day.year else None,
        day_without_year=(day.month, day.day) if day and not day.year else None,
        notes=parsed.notes,
        file_hash=file_hash,
    )
