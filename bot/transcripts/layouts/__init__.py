"""One reader per layout. Each returns None for a file that is not its own."""

from collections.abc import Callable, Sequence

from bot.transcripts import detection
from bot.transcripts.errors import MAX_WORDS, TOO_LONG, NotATranscript, Unreadable
from bot.transcripts.layouts import (
    captions,
    meet,
    plain,
    sbv,
    teams_and_otter,
    teams_old,
    zoom_captions,
    zoom_chat,
)
from bot.transcripts.turns import ParsedFile

# Little else is written like these, so they may hold anything: a log pasted in a chat is still a chat.
_EXACT = (zoom_chat.read, zoom_captions.read, sbv.read, teams_old.read, captions.read)
_LOOSE = (meet.read, teams_and_otter.read, plain.read)


def recognise(rows: Sequence[str], asked: bool) -> ParsedFile:
    if parsed := _first(_EXACT, rows):
        if not (asked or parsed.certain or detection.is_speech(parsed.turns)):
            raise NotATranscript.but("a log or a table")
        return parsed
    # Far past the limit even without its names and times. The opening says which refusal is due.
    if len(rows) + sum(len(row.split()) for row in rows) > 2 * MAX_WORDS:
        _loosely([row[:2000] for row in rows[:2000]], asked)
        raise Unreadable(TOO_LONG)
    return _loosely(rows, asked)


def _loosely(rows: Sequence[str], asked: bool) -> ParsedFile:
    if what := detection.other_kind(rows):
        raise NotATranscript.but(what)
    if asked:
        return _first(_LOOSE, rows) or plain.prose(rows)
    if detection.is_email(rows):
        raise NotATranscript.but("an email")
    parsed = _first(_LOOSE, rows)
    if parsed and (parsed.certain or detection.is_conversation(parsed.turns, rows)):
        return parsed
    raise NotATranscript.but("an ordinary document")


def _first(
    readers: Sequence[Callable[[Sequence[str]], ParsedFile | None]], rows: Sequence[str]
) -> ParsedFile | None:
    return next(filter(None, (read(rows) for read in readers)), None)
