"""Finds headings, and the sections that hold a summary or a list of tasks and no speech."""

import re
from itertools import groupby

from bot.transcripts import markup, talk
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.text import ends_sentence

_SUMMARY = re.compile(
    r"(?:(?:ai|meeting|suggested|key|quick) )?"
    r"(?:summary|summary keywords|overview|details|recap|outline|takeaways):?",
    re.I,
)
_INLINE_SUMMARY = re.compile(r"\**(?:AI|Meeting) (?:summary|recap)\**:", re.I)
_OUTCOMES = re.compile(
    r"(?:suggested |key )?(?:action(?: item| point)?|decision|next step|to[- ]?do|follow-?up|task)s?:?", re.I
)


def is_heading(habits: Habits, at: int) -> bool:
    """Return whether a row opens a section: by its marks, its words, or standing alone among sentences."""
    row = habits.rows[at]
    if markup.is_rule(row.text):
        return True
    if at in habits.heads or at in habits.markers or not row.masked:
        return False
    if markup.is_heading(row.text):
        return True
    if at in habits.first_words or habits.is_bullet(at):
        return False
    return opens_summary(habits, at) or opens_outcomes(habits, at) or _stands_alone(habits, at)


def _stands_alone(habits: Habits, at: int) -> bool:
    row, below = habits.rows[at], habits.rows[at + 1 : at + 2]
    title = markup.bare(row.text[:100])
    if len(title) > 50 or len(title.split()) > 5 or title[:1].islower() or talk.is_talk(title):
        return False
    if not any(map(str.isalpha, title)) or ends_sentence(title) or title.endswith((",", "…", "...")):
        return False
    marked = title.endswith(":") or row.text.startswith("**")
    above_list = bool(below) and habits.is_bullet(at + 1)
    if row.apart:
        alone = any(row.apart for row in below) and not habits.ends_turn(at) and not habits.paragraphs
        return marked or above_list or alone or habits.punctuated
    # A Word file has no blank rows. There, a heading follows a full stop, and nothing carries it on.
    goes_on = not below or (below[0].text[0].islower() and at + 1 not in habits.heads)
    breaks_in = not (marked or goes_on or habits.words_below) and habits.is_finished(at - 1)
    return breaks_in and (above_list or habits.punctuated)


def opens_summary(habits: Habits, at: int) -> bool:
    return _opens(_SUMMARY, habits, at) or bool(_INLINE_SUMMARY.match(habits.rows[at].text))


def opens_outcomes(habits: Habits, at: int) -> bool:
    return _opens(_OUTCOMES, habits, at)


def names_an_outcome(label: str) -> bool:
    return bool(_OUTCOMES.fullmatch(label))


def _opens(heading: re.Pattern[str], habits: Habits, at: int) -> bool:
    """Return whether a row is this heading. A lone "details" may be part of a wrapped sentence."""
    row = habits.rows[at]
    if len(row.text) > 60 or not heading.fullmatch(title := markup.bare(row.text)):
        return False
    marked = title.endswith(":") or title != row.text.strip()
    apart = row.apart or habits.is_finished(at - 1) or not (habits.punctuated or habits.words_below)
    return (marked and apart) or ((marked or apart) and not title.islower())


def unspoken(habits: Habits) -> set[int]:
    """Return the heads that begin no turn, since they are in a summary, a list of tasks or the highlights."""
    return (_highlights(habits) if habits.timed else _listed(habits)) & habits.heads.keys()


def _listed(habits: Habits) -> set[int]:
    """Return the rows of the first block below each heading such as "Action items"."""
    entries, opened = set[int](), -2
    for at, row in enumerate(habits.rows):
        if opens_summary(habits, at) or opens_outcomes(habits, at):
            entries.add(opened := at)
        goes_on = at - 1 == opened or (at - 1 in entries and (not row.apart or habits.is_bullet(at)))
        if goes_on and at not in habits.markers and not is_heading(habits, at):
            entries.add(at)
    return entries


def _highlights(habits: Habits) -> set[int]:
    """Return the heads of the sections that go back in time, to turns which the longest section has too."""
    parts = groupby(range(len(habits.rows)), lambda at: is_heading(habits, at))
    sections = [
        {at: (head.name, head.stamp.start) for at in part if (head := habits.heads.get(at)) and head.stamp}
        for _, part in parts
    ]
    longest = max(reversed(sections), key=len, default={})
    spoken = set(longest.values())
    return {
        at
        for section in sections
        if section is not longest and sum(turn in spoken for turn in section.values()) > len(section) / 2
        for at in section
    }
