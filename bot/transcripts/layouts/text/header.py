"""Finds where the speech begins, below a title, fields, adverts or a summary."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bot.transcripts import markup, names, talk
from bot.transcripts.layouts.text import sections
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT, ends_sentence, names_a_tool

_SAYS_TRANSCRIPT = re.compile(
    rf"(?:.{{1,150}} [-–] |\S{{1,12}} ){{0,2}}{TRANSCRIPT}\w{{0,10}}(?: \w{{1,10}})?:?", re.I
)
_DATA = re.compile(r"://|\w@\w|\b20\d\d\b|^\d{1,4}[:./-]\d")


def transcript_heading(habits: Habits) -> int | None:
    """Return the last row that says "Transcript" above the turns. A restarted recording may repeat it."""
    places = list(habits.heads or habits.markers)
    returning = [at for at, head in habits.heads.items() if habits.comes_back(head)]
    bounds = [*places[-2:][:1], *returning[min(max(len(places) // 2, 3), 12) :][:1]]
    for at in reversed(range(min(bounds, default=0))):
        title, head = markup.bare(habits.rows[at].text[:300]), habits.heads.get(at)
        if not _SAYS_TRANSCRIPT.fullmatch(title) or title.islower() or (head and head.words):
            continue
        if at <= places[0] or " " not in title or sections.is_heading(habits, at):
            return at
    return None


def end(habits: Habits, heading: int | None) -> int:
    """Return the index of the first row of speech, below the `heading` if there is one."""
    top = 0 if heading is None else heading + 1
    heads = [head for at, head in habits.heads.items() if at >= top]
    if not heads:
        return _first_timed_row(habits, top, len(habits.rows))
    first = _first_turn(habits, heads)
    above = _first_timed_row(habits, top, first.at)
    return above if above < first.at or habits.timed else _first_unnamed_row(habits, top, first.at)


def is_sure(habits: Habits, head: Head) -> bool:
    """Return whether a head is like the others, and of someone who speaks again."""
    said = habits.said(head)
    whole = head.stamp or not habits.punctuated or (ends_sentence(said) and _opens_as_usual(habits, said))
    usual = bool(whole) and habits.is_bullet(head.at) == habits.bulleted
    return usual and habits.comes_back(head) and not is_data(habits, head.words)


def is_data(habits: Habits, value: str) -> bool:
    """Return whether what follows a label is a date, a time, a link or a list of the speakers."""
    if ends_sentence(value) or len(value) > 300 or talk.is_reply(value) or habits.timed:
        return False
    listed = (name.strip().casefold() for name in re.split(r"[,;、，]", value))
    return bool(_DATA.search(value)) or any(name in habits.speakers for name in listed)


def _opens_as_usual(habits: Habits, said: str) -> bool:
    return not (habits.capitalised and said[:1].islower())


def _first_turn(habits: Habits, heads: Sequence[Head]) -> Head:
    """Return the first turn, past the fields and topics that look like one: "Host: Ana", "Cache: Redis"."""
    n = next((n for n, head in enumerate(heads) if is_sure(habits, head)), len(heads) - 1)
    labels = (names.split_label(markup.bare(row.text)) for row in habits.rows[heads[0].at : heads[n].at])
    among_fields = any(
        label and (names.is_heading(label[0]) or is_data(habits, label[1])) for label in labels
    )
    while n and _is_speech(habits, heads[n - 1], heads[n], among_fields):
        n -= 1
    return heads[n]


def _is_speech(habits: Habits, head: Head, following: Head, among_fields: bool) -> bool:
    """Return whether a head just above the known speech is a turn too."""
    said, between = habits.said(head), range(head.end, following.at)
    cut_off = any(sections.is_heading(habits, at) for at in between)
    if head.stamp and following.stamp:
        in_order = not 60 < head.stamp.start - following.stamp.start < 20 * 3600
        return bool(said) and in_order and (ends_sentence(said) or head.style == following.style)
    if habits.timed or is_data(habits, head.words) or habits.is_bullet(head.at) > habits.bulleted:
        return False
    if talk.is_reply(said) or head.at - 1 in habits.markers:
        return True
    if _is_in_a_block(habits, head):
        return False
    if cut_off:
        sentence = ends_sentence(said) and _opens_as_usual(habits, said)
        return habits.bulleted or (sentence and habits.comes_back(head))
    if ends_sentence(said) or len(said.split()) > 12:
        return True
    gap = habits.rows[following.at].apart
    if habits.comes_back(head):
        return habits.spaced or not gap
    is_value = said.istitle() and habits.punctuated and " " not in (head.name or "")
    return not (among_fields or is_value or (gap and not habits.spaced))


def _is_in_a_block(habits: Habits, head: Head) -> bool:
    """Return whether a label stands close between others, though each turn has a paragraph of its own."""
    close = [
        row for row in habits.rows[head.at : head.at + 2] if not row.apart and names.split_label(row.text)
    ]
    return habits.spaced and not habits.comes_back(head) and len(close) > habits.is_finished(head.at)


def _first_timed_row(habits: Habits, top: int, first: int) -> int:
    """Move up from the first turn, over the times and the unnamed speech that lead to it."""
    later = habits.heads[first].stamp if first in habits.heads else None
    for at in reversed(range(top, first)):
        timed = habits.timed_words(at)
        stamp = habits.markers.get(at) or (timed[0] if timed else None)
        if stamp is None:
            leads_to_it = not (habits.heads and sections.is_heading(habits, at))
        elif later:
            leads_to_it = stamp.start <= later.start and stamp.of_day == later.of_day
        else:
            leads_to_it = not (habits.heads and stamp.of_day and at + 1 < first)
        if stamp and leads_to_it:
            first, later = at, stamp
        elif habits.heads and not leads_to_it:
            break
    return first


def _first_unnamed_row(habits: Habits, top: int, first: int) -> int:
    """Move up from the first turn, over what someone said before anyone was named."""

    def is_spoken(at: int) -> bool:
        text = habits.rows[at].text
        written = habits.is_bullet(at) or names_a_tool(text) or names.split_label(text)
        return talk.is_talk(text) and ends_sentence(text) and not written

    start = min(takewhile(is_spoken, reversed(range(top, first))), default=first)
    return first if start > top and sections.opens_summary(habits, start - 1) else start
