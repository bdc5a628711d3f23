"""Recognises the rows that a tool puts among the turns, by their shape and so in any language."""

import re

from bot.transcripts import markup, names, talk
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import SYMBOLS
from bot.transcripts.stamps import Stamp
from bot.transcripts.text import ends_sentence, names_a_tool

_FRAMED = re.compile(
    r"[-=*~_—]{2,40} .{1,200} [-=~—]{2,40}|(?:\*\*\*|-!-|-->|<--|===|---) .{0,300}|\{\w{1,30}\}"
)
_CALLOUT = re.compile(r"\s{0,8}\W{0,4}[A-Z][A-Z ]{3,30}: ")
_REACTION = re.compile(rf"(?:[{SYMBOLS}]{{1,8}}|:[a-z+][\w+-]{{0,40}}:){{1,8}}(?: ?\(?\d{{1,3}}\)?)?")
_PAGE = re.compile(r"[A-Z]\w{2,8} \d{1,3} ?(?:/|[a-z]{1,3}) ?\d{1,3}")
_AMOUNTS = re.compile(r"(?:\W{0,3}\d{1,2} [^\W\d]{1,12}){0,3}\W{0,3}")


def is_notice(habits: Habits, at: int) -> bool:
    row = habits.rows[at]
    if at in habits.first_words:
        return not habits.ends_turn(at) and _repeats_a_head(habits, at)
    if not row.masked:
        return False
    if timed := habits.timed_words(at):
        return _is_event(habits, *timed)
    text = row.text.strip()
    if _FRAMED.fullmatch(text) or _repeats_a_head(habits, at):
        return True
    if not (habits.timed and habits.heads):
        return False
    if _is_reaction(habits, at) or (_CALLOUT.match(text) and names_a_tool(text)):
        return True
    return len(text) <= 120 and (_is_boilerplate(habits, at) or _is_announcement(habits, at))


def _is_reaction(habits: Habits, at: int) -> bool:
    """Return whether a row below a message is an emoji, its count, or its name and count, indented."""
    text, above = habits.rows[at].text, habits.rows[at - 1].text
    named = re.fullmatch(r" [a-z]{3,12} \d{1,3}", text) and habits.ends_turn(at) and not above[0].isspace()
    return bool(named or _REACTION.fullmatch(above if text.isdecimal() else text))


def _is_event(habits: Habits, stamp: Stamp, text: str) -> bool:
    """Return whether a row with a time and no name tells what happened, as "0:22 Recording paused" does."""
    if not habits.heads or habits.words_below:
        return False
    if _FRAMED.fullmatch(text) or (stamp.of_day and ": " not in text):
        return True
    fragment = habits.punctuated and not ends_sentence(text) and not text[0].islower()
    return (fragment and len(text.split()) <= 8 and not talk.is_talk(text)) or _is_about_a_speaker(
        habits, text
    )


def _is_boilerplate(habits: Habits, at: int) -> bool:
    """Return whether a row is a page's number, a button's label below most turns, or a recurring advert."""
    row = habits.rows[at]
    count = habits.later_rows[row.text]
    if ends_sentence(row.text):
        return count > 1 and row.apart and len(row.text.split()) > 4 and not talk.is_personal(row.text)
    return habits.punctuated and (count >= max(len(habits.heads) / 2, 2) or bool(_PAGE.fullmatch(row.text)))


def _is_announcement(habits: Habits, at: int) -> bool:
    """Return whether a row is like "Ana Ruiz started transcription": no sentence, and outside any turn."""
    row = habits.rows[at]
    if ends_sentence(row.text):
        return False
    if row.apart and habits.punctuated and not habits.paragraphs and not talk.is_talk(row.text):
        return not habits.is_bullet(at) and not row.text[0].islower()
    outside = row.apart or (habits.ends_turn(at) and (habits.is_finished(at - 1) or names_a_tool(row.text)))
    return outside and _is_about_a_speaker(habits, row.text)


def _is_about_a_speaker(habits: Habits, text: str) -> bool:
    words = markup.bare(text[:200]).lstrip("*[(@ ").split()
    return any(
        " ".join(words[:count]).casefold() in habits.speakers and not words[count][0].isupper()
        for count in range(max(len(words) - 6, 1), len(words))
    )


def _repeats_a_head(habits: Habits, at: int) -> bool:
    """Return whether a row has only what a head says: initials, the name, a cue's number or a picture."""
    row = habits.rows[at]
    if len(row.text) > 120 or not (habits.words_below or habits.markers):
        return False
    text, stamped = markup.bare(re.sub(r"[\x01\x02]", "", row.masked)), "\1" in row.masked
    if text.isdecimal():
        below = habits.rows[at + 1 : at + 2]
        return row.apart and any(row.masked.startswith("\1") for row in below)
    if not text:
        return not stamped
    if stamped and habits.timed and text.casefold() in habits.speakers:
        return True
    for head in filter(None, map(habits.heads.get, range(at - 3, at + 4))):
        name = head.name or ""
        initials = names.initials(name.split())
        if at < head.at and text in (initials, initials[:1]) and at not in habits.first_words:
            return True
        beside = head.at - 2 <= at <= head.end and (" " in name or at + 1 == head.at)
        if name and beside and text.startswith(name) and _AMOUNTS.fullmatch(text, len(name)):
            return habits.timed and not ends_sentence(text)
    return False
