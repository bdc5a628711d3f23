"""One reader per layout. Each returns None for a file that is not its own."""

from collections.abc import Sequence

from bot.transcripts import lookalikes
from bot.transcripts.layouts import (
    captions,
    headed,
    meet,
    plain,
    sbv,
    segments,
    teams_old,
    zoom_captions,
    zoom_chat,
)
from bot.transcripts.refusals import NotATranscript
from bot.transcripts.turns import Reading

# Nothing else is written like these, so they may hold anything: a log pasted in a chat is still a chat.
_EXACT = (zoom_chat.read, zoom_captions.read, sbv.read, segments.read, teams_old.read, captions.read)
_LOOSE = (meet.read, headed.read, plain.read)


def recognise(rows: Sequence[str], asked: bool) -> Reading:
    if reading := next(filter(None, (read(rows) for read in _EXACT)), None):
        return reading
    if what := lookalikes.other_kind(rows):
        raise NotATranscript.but(what)
    reading = next(filter(None, (read(rows) for read in _LOOSE)), None)
    if reading and (asked or reading.certain or lookalikes.is_conversation(reading, rows)):
        return reading
    if asked:
        return plain.prose(rows)
    raise NotATranscript.but("an ordinary document")
