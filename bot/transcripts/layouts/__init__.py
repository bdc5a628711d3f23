"""Reads a text file's turns, and decides whether it is a meeting.

Captions and Zoom's chat have readers of their own, for their tags, quotations and private messages. Every
other layout is inferred.
"""

from collections.abc import Sequence

from bot.transcripts import detection, talk
from bot.transcripts.errors import MAX_WORDS, TOO_LONG, MayBeAMeeting, NotATranscript, Unreadable
from bot.transcripts.layouts import captions, text, zoom_chat
from bot.transcripts.text import count_words, ends_sentence
from bot.transcripts.turns import ParsedFile


def recognise(rows: Sequence[str], asked: bool) -> ParsedFile:
    # Little else is written like these, so they may hold anything: a log pasted in a chat is still a chat.
    if parsed := zoom_chat.read(rows) or captions.read(rows):
        if not (asked or parsed.certain or detection.is_speech(parsed.turns)):
            raise NotATranscript.but("a log or a table")
        return parsed
    # Far past the limit even without its names and times. The opening says which refusal is due.
    if len(rows) + sum(map(count_words, rows)) > 3 * MAX_WORDS:
        _by_structure([row[:2000] for row in rows[:2000]], asked)
        raise Unreadable(TOO_LONG)
    return _by_structure(rows, asked)


def _by_structure(rows: Sequence[str], asked: bool) -> ParsedFile:
    what = detection.other_kind(rows)
    if what and not _is_speech_after_all(rows[:400]):
        if not detection.is_timed_talk(rows):
            raise NotATranscript.but(what)
        if not asked:
            raise MayBeAMeeting
    parsed = text.read(rows)
    if asked:
        return parsed or text.prose(rows)
    if parsed and detection.is_meeting(parsed, rows) and not detection.is_email(rows):
        if parsed.doubtful:
            raise MayBeAMeeting
        return parsed
    if detection.may_be_meeting(parsed, rows):
        raise MayBeAMeeting
    raise NotATranscript.but("an email" if detection.is_email(rows) else "an ordinary document")


def _is_speech_after_all(rows: Sequence[str]) -> bool:
    """A chat with dates looks like a log, and one in columns like a spreadsheet."""
    if sum(talk.is_talk(row[:300]) or ends_sentence(row.rstrip(" |")) for row in rows) < len(rows) / 6:
        return False
    parsed = text.read(rows)
    return parsed is not None and detection.is_speech_after_all(parsed)
