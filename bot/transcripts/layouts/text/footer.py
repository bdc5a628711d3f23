"""Finds where the speech ends, above a summary, a tool's notice or an advert."""

import re

from bot.transcripts import markup, names, talk
from bot.transcripts.layouts.text import header, sections
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT, ends_sentence, names_a_tool

_LENGTH = re.compile(r"\d:\d\d:\d\d(?:\W{0,4}| ?[^\W\d]{1,12}(?: [^\W\d]{1,12})?\W{0,4})$")


def start(habits: Habits, first: int) -> int:
    """Return the index of the row after the speech."""
    rows = range(first, len(habits.rows))
    if habits.heads:
        heads = [head for at, head in habits.heads.items() if at >= first]
        while heads[1:2] and not habits.comes_back(heads[-1]) and _is_value(habits, heads[-1].words):
            heads.pop()
        ends = [head.end + (not head.words) for head in heads]
        said = [end for head, end in zip(heads, ends, strict=True) if _is_said(habits, head)]
    else:
        said = ends = [
            at + 1 + (at in habits.markers) for at in rows if at in habits.markers or habits.timed_words(at)
        ]
    last = max(ends, default=first)
    for at in range(max(said, default=last), len(habits.rows)):
        if sections.is_heading(habits, at) or (at >= last and _is_small_print(habits, at)):
            return at
    return len(habits.rows)


def is_a_tools(text: str) -> bool:
    """Return whether a footer's row shows that a tool transcribed the meeting."""
    return bool(re.search(TRANSCRIPT, text, re.I)) or _gives_length(text)


def _gives_length(text: str) -> bool:
    """Return whether a row is like "Meeting ended after 00:06:10", in any language."""
    return len(text) < 80 and bool(_LENGTH.search(text))


def _is_value(habits: Habits, text: str) -> bool:
    amount = text[:1].isdecimal() and not (habits.spaced or habits.timed or ends_sentence(text))
    return amount or header.is_data(habits, text)


def _is_said(habits: Habits, head: Head) -> bool:
    """Return whether a turn is speech, and no entry in a list of tasks or topics."""
    said, usual = habits.said(head), habits.is_bullet(head.at) == habits.bulleted
    if head.stamp or habits.timed:
        return bool(head.stamp) and usual
    if talk.is_reply(said) or habits.bulleted or header.is_sure(habits, head):
        return True
    return usual and " " in (head.name or "") and ends_sentence(said) and not said[0].islower()


def _is_small_print(habits: Habits, at: int) -> bool:
    """Return whether a row below the last turn's first words is no longer part of it."""
    row = habits.rows[at]
    timed = at in habits.markers or (at - 1 in habits.markers and not row.apart) or habits.timed_words(at)
    if timed or habits.is_bullet(at) or talk.is_personal(row.text):
        return False
    if _gives_length(row.text):
        return True
    if not row.apart:
        begins = habits.is_finished(at - 1) or not row.text[0].islower()
        return begins and names_a_tool(row.text) and not habits.wraps and len(habits.heads) != 1
    if names_a_tool(row.text) and len(row.text) < 250:
        return not (habits.paragraphs and ends_sentence(row.text)) or is_a_tools(row.text)
    field = names.split_label(markup.bare(row.text))
    if field and _is_value(habits, field[1]) and len(field[1].split()) <= 4:
        return True
    by_tool = habits.timed or bool(habits.markers)
    return by_tool and not habits.paragraphs and len(habits.heads) > 3 and not talk.is_talk(row.text)
