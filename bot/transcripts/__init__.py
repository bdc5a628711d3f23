"""A file's bytes become a transcript, or a refusal that names the cause."""

from agents.records.transcript import Transcript
from bot.transcripts import heading, lookalikes
from bot.transcripts.files import MAX_BYTES, rows_of
from bot.transcripts.layouts import recognise
from bot.transcripts.lines import lines_of
from bot.transcripts.refusals import MAX_WORDS, TOO_LONG, NotATranscript, Unreadable

__all__ = ["MAX_BYTES", "MAX_WORDS", "NotATranscript", "Unreadable", "read"]


def read(data: bytes, asked: bool = False) -> Transcript:
    """Read any known layout. When a person `asked` for this very file, notes and prose count as speech."""
    if len(data) > MAX_BYTES and not asked:
        # A big log is left alone like a small one.
        opening = data[:20_000].decode(errors="replace").splitlines()[:-1]
        if opening and not any("-->" in row for row in opening) and (what := lookalikes.other_kind(opening)):
            raise NotATranscript.but(what)
    reading = recognise(rows_of(data), asked)
    if sum(len(turn.text.split()) for turn in reading.turns) > MAX_WORDS:
        raise Unreadable(TOO_LONG)
    lines = lines_of(reading.turns)
    if not lines:
        raise Unreadable(
            "This transcript has no speech in it. Check that transcription was on, and export it again."
        )
    return Transcript(
        format=reading.format,
        lines=lines,
        title=heading.title(reading.header),
        date=heading.date(reading.header),
    )
