"""One reader per layout. Each returns None for a file that is not its own."""

from collections.abc import Callable, Sequence

from bot.transcripts import lookalikes, talk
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
from bot.transcripts.refusals import MAX_WORDS, TOO_LONG, NotATranscript, Unreadable
from bot.transcripts.turns import Reading

# Little else is written like these, so they may hold anything: a log pasted in a chat is still a chat.
_EXACT = (zoom_chat.read, zoom_captions.read, sbv.read, segments.read, teams_old.read, captions.read)
_LOOSE = (meet.read, headed.read, plain.read)


def recognise(rows: Sequence[str], asked: bool) -> Reading:
    if reading := _first(_EXACT, rows):
        if not (asked or reading.certain or talk.is_speech(reading.turns)):
            raise NotATranscript.but("a log or a table")
        return reading
    # Far past the limit even without its names and times. The opening says which refusal is due.
    if len(rows) + sum(len(row.split()) for row in rows) > 2 * MAX_WORDS:
        _loosely([row[:2000] for row in rows[:2000]], asked)
        raise Unreadable(TOO_LONG)
    return _loosely(rows, asked)


def _loosely(rows: Sequence[str], asked: bool) -> Reading:
    if what := lookalikes.other_kind(rows):
        raise NotATranscript.but(what)
    if asked:
        return _first(_LOOSE, rows) or plain.prose(rows)
    if lookalikes.is_email(rows):
        raise NotATranscript.but("an email")
    reading = _first(_LOOSE, rows)
    if reading and (reading.certain or talk.is_conversation(reading.turns, rows)):
        return reading
    raise NotATranscript.but("an ordinary document")


def _first(
    readers: Sequence[Callable[[Sequence[str]], Reading | None]], rows: Sequence[str]
) -> Reading | None:
    return next(filter(None, (read(rows) for read in readers)), None)
