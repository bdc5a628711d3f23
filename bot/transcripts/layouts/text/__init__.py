"""Reads a text file by what repeats in it: a name, a time and words, in any order and decoration.

`inference` finds the layout, `heads` applies it, `margins` cuts off the header and footer, and `speech`
gathers the rest into turns.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from bot.transcripts import markup, names, talk
from bot.transcripts.layout import Layout
from bot.transcripts.layouts.text import heads, margins, notes, rows
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.inference import infer
from bot.transcripts.layouts.text.notes import prose
from bot.transcripts.layouts.text.speech import Gatherer
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT
from bot.transcripts.turns import Kind, ParsedFile, Turn

__all__ = ["openings", "prose", "read"]


def read(texts: Sequence[str], layout: Layout | None = None) -> ParsedFile | None:
    """Return the file's turns by the given layout, or else by the one that its rows suggest."""
    parsed = _inferred(texts) if layout is None else _described(texts, layout)
    return parsed and replace(parsed, turns=_public(parsed.turns))


def openings(blocks: Sequence[Sequence[str]]) -> list[tuple[str | None, list[str]]]:
    """Return the speaker that each block of rows opens with, if any, and the rest of its rows."""
    texts = [text for block in blocks for text in ("", *block)]
    body = rows.prepared(texts)
    layout = infer(body)
    speakers = heads.find(layout.turns, body) if layout else []
    by_number = {body[head.at].number: head for head in speakers if head.end == head.at + 1}
    numbers = accumulate((len(block) + 1 for block in blocks), initial=2)
    return [
        (head.name, [head.words, *block[1:]]) if head and (head.words or block[1:]) else (None, list(block))
        for block, head in zip(blocks, map(by_number.get, numbers), strict=False)
    ]


def _described(texts: Sequence[str], layout: Layout) -> ParsedFile | None:
    first = max(layout.first_row, 1)
    body = [row for row in rows.prepared(texts) if first <= row.number <= (layout.last_row or len(texts))]
    speaking = {head.at for head in heads.candidates(layout.turns[:8], body) if head.words}
    ignored = heads.candidates(layout.ignored[:8], body)
    left_out = {at for head in ignored for at in range(head.at, head.end)} - speaking
    body = [row for at, row in enumerate(body) if at not in left_out]
    found = heads.find(layout.turns[:8], body)
    if not found:
        return None
    habits = Habits(body, found)
    turns = Gatherer(habits, _kind(habits, signed=False), notes=False).turns(0, len(body))
    return ParsedFile("text", turns, texts[: first - 1], certain=False)


def _inferred(texts: Sequence[str]) -> ParsedFile | None:
    body = rows.prepared(texts)
    layout = infer(body)
    if layout is None:
        return None
    habits = Habits(body, heads.find(layout.turns, body))
    if layout.turns and not habits.timed and (listed := habits.listed() & habits.heads.keys()):
        habits = Habits(body, [head for at, head in habits.heads.items() if at not in listed])
    days = {head.stamp.date for head in habits.heads.values() if head.stamp}
    if (layout.turns and not habits.heads) or len(days) > max(len(habits.heads) / 2, 3):
        return None
    first = margins.start(habits)
    last = margins.end(habits, first)
    signed = margins.transcript_heading(habits) is not None
    by_tool = signed or habits.markers or all(map(names.is_numbered, habits.speakers))
    if not by_tool and (not habits.timed or _by_the_clock(habits)) and notes.are_typed(habits, first, last):
        return _minutes(habits, first, last)
    return _transcript(habits, first, last, signed)


def _minutes(habits: Habits, first: int, last: int) -> ParsedFile | None:
    """Read typed minutes whole. If they say who came, a label such as "Beschluss" is not one of them."""
    present = notes.attendees(habits, first)
    speaking = [
        head
        for at, head in habits.heads.items()
        if first <= at < last and (not present or _may_attend(head, present))
    ]
    habits = Habits(habits.rows, speaking)
    if not speaking or not (present or _take_turns(habits, speaking)):
        return None
    turns = Gatherer(habits, Kind.TYPED, notes=True).turns(notes.header_end(habits, first), len(habits.rows))
    certain = bool(present) and any(map(habits.comes_back, speaking))
    return ParsedFile("text", turns, [row.text for row in habits.rows[:first]], certain, notes=True)


def _may_attend(head: Head, present: str) -> bool:
    name = (head.name or "").casefold()
    return name in present or " " in name or talk.is_reply(head.words)


def _transcript(habits: Habits, first: int, last: int, signed: bool) -> ParsedFile | None:
    """Read the speech alone. A file is `signed` if a tool's heading says that it is a transcript."""
    header, footer = ([row.text for row in part] for part in (habits.rows[:first], habits.rows[last:][:3]))
    signed = signed or any(re.search(TRANSCRIPT, text, re.I) or margins.gives_length(text) for text in footer)
    named = signed or any(re.search(TRANSCRIPT, text, re.I) for text in header[:12])
    speaking = [head for at, head in habits.heads.items() if first <= at < last]
    share = sum(len(row.text) for row in habits.rows[first:last]) / sum(len(row.text) for row in habits.rows)
    recorded = (
        named and not habits.bulleted and (signed or habits.timed or bool(habits.markers) or share > 0.25)
    )
    # Otherwise the labels may be a few topics or times in a page of notes.
    if not (recorded or ((share > 0.4 or len(speaking) > 3) and _take_turns(habits, speaking))):
        return None
    turns = Gatherer(habits, _kind(habits, signed), notes=False).turns(first, last)
    if any("**" in head.style for head in speaking) or (signed and not habits.timed):
        for turn in turns:
            turn.rows = list(map(markup.unescaped, turn.rows))
    header += [head.stamp.date for head in speaking[:1] if head.stamp]
    certain = recorded or any(stamp.end for stamp in habits.markers.values())
    return ParsedFile("text", turns, header, certain)


def _take_turns(habits: Habits, speaking: Sequence[Head]) -> bool:
    """Return whether the labels come back or answer each other, or else are most of a plain page."""
    if not speaking or any(
        habits.comes_back(one) or talk.is_reply(habits.last_words(one)) for one in speaking
    ):
        return True
    sections = sum(map(habits.is_heading, range(1, len(habits.rows))))
    plain = sections < 2 and len(speaking) >= len(habits.rows) / (20 if habits.timed else 5)
    return plain and (not habits.timed or all(names.looks_like_name(one.name or "") for one in speaking))


def _by_the_clock(habits: Habits) -> bool:
    """Return whether the turns' times are such as a minute taker would type, like "10:05"."""
    stamp = next((head.stamp for head in habits.heads.values() if head.stamp), None)
    return bool(
        stamp and not habits.words_below and (stamp.of_day or (stamp.short and stamp.start >= 6 * 60))
    )


def _kind(habits: Habits, signed: bool) -> Kind:
    stamps = [head.stamp for head in habits.heads.values() if head.stamp]
    lengths = {round(stamp.end - stamp.start, 3) for stamp in habits.markers.values() if stamp.end}
    # Meet shows every chat message for the same time.
    if any(stamp.of_day for stamp in stamps[:1]) or (
        len(lengths) == 1 and habits.heads and not habits.words_below
    ):
        return Kind.MESSAGE
    if habits.timed:
        return Kind.CAPTION if habits.words_below or not stamps else Kind.TYPED
    return Kind.CAPTION if habits.markers or signed else Kind.TYPED


def _public(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Leave out a chat's private messages."""
    if not any(names.is_addressed(turn.speaker or "") for turn in turns):
        return turns
    for turn in turns:
        turn.speaker = names.public_sender(turn.speaker or "", addressed=True)
    return [turn for turn in turns if turn.speaker]
