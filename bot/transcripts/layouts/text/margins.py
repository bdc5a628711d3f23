"""Finds where the speech begins and ends, by the position and shape of what surrounds it."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from bot.transcripts import markup, names, talk
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT, ends_sentence, names_a_tool

_OPENS_SPEECH = re.compile(
    rf"(?:.{{1,150}} [-–] |\S{{1,12}} ){{0,2}}{TRANSCRIPT}\w{{0,10}}(?: \w{{1,10}})?:?", re.I
)
_DURATION = re.compile(r"\d:\d\d:\d\d(?:\W{0,4}| ?[^\W\d]{1,12}(?: [^\W\d]{1,12})?\W{0,4})$")
_DATA = re.compile(r"://|\b20\d\d\b|^\W{0,3}\d")


def transcript_heading(habits: Habits) -> int | None:
    """Return the index of the last row that says "Transcript" above the turns."""
    places = sorted(habits.heads or habits.markers)
    above = range(places[-2:][0] if places else 0)
    rows = habits.rows
    found = [
        at
        for at in above
        if len(rows[at].text) < 200
        and not (at in habits.heads and habits.heads[at].words)
        and _OPENS_SPEECH.fullmatch(bare := markup.bare(rows[at].text))
        and not (bare.islower() or habits.is_notice(at))
        and (at <= places[0] or habits.is_heading(at) or len(bare.split()) == 1)
    ]
    return next((at for at in reversed(found) if not _has_speech_above(habits, at)), None)


def _has_speech_above(habits: Habits, at: int) -> bool:
    """Return whether more turns lie above a row than below it, as when a recording was restarted."""
    above = [head for head in habits.heads.values() if head.at < at and habits.comes_back(head)]
    return len(above) > max(len(habits.heads) / 2, 3) or len(above) > 12


def start(habits: Habits) -> int:
    """Return the index of the first row of speech."""
    heading = transcript_heading(habits)
    top = 0 if heading is None else heading + 1
    heads = [head for head in habits.heads.values() if head.at >= top]
    first = _first_turn(habits, heads).at if heads else len(habits.rows)
    return _with_unnamed_speech(habits, top, first)


def _first_turn(habits: Habits, heads: Sequence[Head]) -> Head:
    """Return the first turn, past the fields and topics that look like one: "Host: Ana", "Cache: Redis"."""
    if opening := _restart(habits, heads):
        heads = heads[opening:] if opening < len(heads) / 3 else heads
    sure = next((n for n, head in enumerate(heads) if _is_sure(habits, head)), len(heads) - 1)
    fields = any(_is_data(habits, head) for head in heads[:sure]) or any(
        (label := names.split_label(markup.bare(row.text))) and names.is_heading(label[0])
        for row in habits.rows[heads[0].at : heads[sure].at]
    )
    while sure and _is_speech(habits, heads[sure - 1], heads[sure], among_fields=fields):
        sure -= 1
    return heads[sure]


def _restart(habits: Habits, heads: Sequence[Head]) -> int | None:
    """Return the number of turns above a heading at which the times start again, as below highlights."""
    for n, (before, head) in enumerate(pairwise(heads), 1):
        back = before.stamp and head.stamp and head.stamp.start < before.stamp.start
        if back and any(map(habits.is_heading, range(before.end, head.at))):
            titled = any(map(habits.is_heading, range(max(heads[0].at - 2, 0), heads[0].at)))
            quoted = {habits.last_words(one) for one in heads[n:]}
            return n if titled and any(habits.last_words(one) in quoted for one in heads[:n]) else None
    return None


def _is_sure(habits: Habits, head: Head) -> bool:
    usual = markup.is_bullet(habits.rows[head.at].text) == habits.bulleted
    whole = bool(head.stamp) or not habits.punctuated or ends_sentence(habits.last_words(head))
    return habits.comes_back(head) and usual and whole and not _is_data(habits, head)


def _is_data(habits: Habits, head: Head) -> bool:
    """Return whether a label has a date, a link or a list of the speakers after it."""
    words = head.words
    if head.stamp or ends_sentence(words) or len(words) > 300 or talk.is_reply(words):
        return False
    listed = [name.strip().casefold() for name in re.split(r"[,;、，]", words)]
    return bool(_DATA.search(words)) or any(name in habits.speakers for name in listed)


def _is_speech(habits: Habits, head: Head, following: Head, among_fields: bool) -> bool:
    """Return whether a label above the first sure turn is someone who speaks only once."""
    words = habits.last_words(head)
    between = range(head.end, following.at)
    cut_off = any(map(habits.is_heading, between))
    if head.stamp and following.stamp:
        in_order = not 60 < head.stamp.start - following.stamp.start < 20 * 3600
        return (
            bool(words)
            and in_order
            and (ends_sentence(words) or head.style == following.style or not cut_off)
        )
    if (
        habits.timed
        or _is_data(habits, head)
        or markup.is_bullet(habits.rows[head.at].text) > habits.bulleted
    ):
        return False
    if talk.is_reply(words):
        return True
    opens = any(habits.markers[at].start < 120 for at in between if at in habits.markers)
    opens = opens and any(map(habits.is_heading, range(max(head.at - 10, 0), head.at)))
    if cut_off or (opens and len(habits.markers) < len(habits.heads)):
        return habits.bulleted or (habits.comes_back(head) and ends_sentence(words) and not opens)
    if ends_sentence(words) or len(words.split()) > 12:
        return True
    gap = habits.rows[following.at].apart and not habits.spaced
    title = head.at == 0 and words.istitle() and habits.rows[following.at].apart
    return habits.comes_back(head) > gap or not (
        gap
        or title
        or among_fields
        or (habits.punctuated and words.istitle() and " " not in (head.name or ""))
    )


def _with_unnamed_speech(habits: Habits, top: int, first: int) -> int:
    """Move the start up over the times and the unnamed speech that lie just above the first turn."""
    head = habits.heads.get(first)
    later = head.stamp if head else None
    at = first
    for above in reversed(range(top, first)):
        timed = habits.timed_words(above)
        stamp = habits.markers.get(above) or (timed and timed[0])
        if stamp and (not later or (stamp.start <= later.start and stamp.of_day == later.of_day)):
            if habits.heads and not later and above + 1 < at and stamp.of_day:
                break
            at, later = above, stamp
        elif habits.heads and (stamp or (habits.is_heading(above) and not later)):
            break
    if at == first and head and not habits.timed and not head.stamp:
        rows = reversed(habits.rows[top:first])
        said = list(takewhile(lambda row: _is_unnamed_speech(row.text), rows))
        at -= len(said) if len(said) == first - top or not habits.is_summary(first - len(said) - 1) else 0
    return at


def _is_unnamed_speech(text: str) -> bool:
    spoken = talk.is_talk(text) and ends_sentence(text)
    return spoken and not (markup.is_bullet(text) or names_a_tool(text) or names.split_label(text))


def end(habits: Habits, first: int) -> int:
    """Return the index of the row after the speech."""
    heads = [head for head in habits.heads.values() if head.at >= first]
    last = heads[-1].end + (not heads[-1].words) if heads else first + 1
    sure = next(
        (head.end for head in reversed(heads) if _is_sure(habits, head) and _is_said(habits, head)), last
    )
    last = max([last, *(at + 2 for at in habits.markers if at + 1 < len(habits.rows) and not heads)])
    for at in range(min(sure, last), len(habits.rows)):
        if habits.is_heading(at):
            below = [head for head in heads[-40:] if head.at > at]
            if not any(_is_said(habits, head) for head in below) and not _has_timed_speech(habits, at):
                return at
        elif at >= last and _opens_footer(habits, at):
            return at
    return len(habits.rows)


def _has_timed_speech(habits: Habits, at: int) -> bool:
    """Return whether a file with no names goes on just below a heading."""
    below = range(at + 1, min(at + 3, len(habits.rows)))
    return not habits.heads and any(near in habits.markers or habits.timed_words(near) for near in below)


def _is_said(habits: Habits, head: Head) -> bool:
    """Return whether a turn near the end is speech, and no entry in a list of tasks or topics."""
    words = habits.last_words(head)
    if head.stamp or habits.timed:
        return bool(head.stamp) and markup.is_bullet(habits.rows[head.at].text) == habits.bulleted
    if talk.is_reply(words) or habits.bulleted:
        return True
    if markup.is_bullet(habits.rows[head.at].text):
        return False
    return habits.comes_back(head) and (ends_sentence(words) or not habits.punctuated)


def gives_length(text: str) -> bool:
    """Return whether a row is like "Meeting ended after 00:06:10", in any language."""
    return len(text) < 80 and bool(_DURATION.search(text))


def _opens_footer(habits: Habits, at: int) -> bool:
    row = habits.rows[at]
    if (
        at in habits.markers
        or (at - 1 in habits.markers and not row.apart)
        or habits.timed_words(at)
        or markup.is_bullet(row.text)
    ):
        return False
    if talk.is_personal(row.text):
        return False
    if gives_length(row.text):
        return True
    if not row.apart:
        single = not habits.wraps and (len(habits.heads) > 1 or not habits.heads)
        return single and names_a_tool(row.text) and (habits.is_finished(at - 1) or not row.text[0].islower())
    if names_a_tool(row.text) and len(row.text) < 250:
        return not (habits.paragraphs and ends_sentence(row.text)) or bool(
            re.search(TRANSCRIPT, row.text, re.I)
        )
    return (
        (habits.timed or bool(habits.markers))
        and not habits.paragraphs
        and len(habits.heads) > 3
        and not talk.is_talk(row.text)
    )
