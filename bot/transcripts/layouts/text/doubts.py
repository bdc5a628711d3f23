"""Looks for signs that a layout misread its file. Such a reading is never taken as if it were sure."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import names, stamps, talk
from bot.transcripts.layouts.text import notices
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.text import ends_sentence
from bot.transcripts.turns import Turn

_TAGGED = re.compile(r"[\[(].{1,40}[\])] \w")
_TO_THE_SECOND = re.compile(r"\d:\d\d:\d\d")
_NOW_AND_THEN = 0.02  # The share of turns in which people themselves may write what looks like a head.


def is_doubtful(habits: Habits, span: range, turns: Sequence[Turn]) -> bool:
    """Return whether the turns that were read from this span of rows may be wrong."""
    unspoken = (row for turn in turns for row in turn.rows if not ends_sentence(row))
    missed = sum(bool(_TO_THE_SECOND.search(row)) for row in unspoken)
    missed += _times_left(habits, span) + _names_left(habits, turns) + _names_unread(habits, span)
    return (
        missed > len(turns) * _NOW_AND_THEN
        or _hold_fields(turns)
        or have_odd_speakers(turns)
        or (not habits.timed and _may_be_topics(turns))
        or _leave_speech_out(habits, span)
    )


def _times_left(habits: Habits, span: range) -> int:
    """Count the rows of words with a time that falls within their turn, as a missed head's would."""
    return sum(at in span and not _is_explained(habits, at) for _, at, _ in habits.later_stamps())


def _is_explained(habits: Habits, at: int) -> bool:
    """Return whether a row's time was read as a time, was left out, or stands in a sentence."""
    row = habits.rows[at]
    read = at in habits.markers or habits.timed_words(at) or stamps.INLINE.search(row.text)
    spoken = re.search(r"[^\W\d] \x01", row.masked) and (talk.is_talk(row.text) or habits.is_finished(at))
    return bool(read or spoken) or notices.is_notice(habits, at)


def _names_left(habits: Habits, turns: Sequence[Turn]) -> int:
    """Count the rows of words that open with a speaker's name, set off as a head's is."""
    rows = (row for turn in turns for row in turn.rows[bool(turn.speaker) :])
    openings = (
        re.match(r"\W{0,4}(\w[\w .'’-]{0,60}?)\*{0,2} ?(?:[:：>\]|(\[\t]|[-–—] )", row) for row in rows
    )
    return sum(opening[1].casefold() in habits.speakers for opening in openings if opening)


def _names_unread(habits: Habits, span: range) -> int:
    """Count the rows that begin no turn, though they are only a full name and come back."""
    rows = [(at, row.text) for at, row in enumerate(habits.rows) if habits.later_rows[row.text] > 1]
    return sum(
        names.is_full_name(text.strip(" \t-–—*[]():"))
        and not (ends_sentence(text) or talk.is_talk(text) or notices.is_notice(habits, at))
        for at, text in rows
        if at >= span.start and at not in habits.heads and len(text) < 60 and habits.heads
    )


def _hold_fields(turns: Sequence[Turn]) -> bool:
    """Return whether the words of most turns still hold a part of the head: a label, a time or a column."""
    firsts = [turn.rows[0][:300] for turn in turns if turn.rows]
    labels = Counter(label[0] for label in map(names.split_label, firsts) if label)
    labelled = sum(count for count in labels.values() if count > 1)
    marked = sum(
        bool(re.search(r"^\W{0,3}\x01|\x02\S{0,3}(?<![.?!])$|\S ?[|\t] ?\S|\w=\S", stamps.masked(row)))
        for row in firsts
    )
    numbered = sum(row.lstrip()[:1].isdecimal() for turn in turns for row in turn.rows[1:])
    repeated = Counter(re.sub(r"\d+", "0", row) for turn in turns for row in turn.rows[1:])
    return max(labelled, marked, numbered, *repeated.values()) > max(len(firsts) / 2, 1)


def have_odd_speakers(turns: Sequence[Turn]) -> bool:
    """Return whether many speakers read as a phrase, or still open with a tag in brackets."""
    labels = [names.sender(turn.speaker) for turn in turns if turn.speaker]
    return sum(names.is_phrase(label) or bool(_TAGGED.match(label)) for label in labels) > len(turns) / 5


def _may_be_topics(turns: Sequence[Turn]) -> bool:
    """Return whether few of the speakers come back, and few answer anybody."""
    named = [turn for turn in turns if turn.speaker]
    speakers = {turn.speaker or "" for turn in named}
    if len(speakers) < max(len(named) * 0.8, 3) or any(map(names.is_numbered, speakers)):
        return False
    return sum(talk.is_reply(turn.text[:300]) for turn in named) < len(named) / 2


def _leave_speech_out(habits: Habits, span: range) -> bool:
    """Return whether people seem to talk in the rows that were taken for a header or a footer."""
    outside = (at for at in range(len(habits.rows)) if at not in span and not habits.is_bullet(at))
    texts = (habits.rows[at].text[:300] for at in outside)
    return sum(talk.is_personal(text) or talk.agrees(text) for text in texts) > 1
