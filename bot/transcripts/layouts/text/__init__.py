"""Reads a text file by what repeats in it: a name, a time and words, in any order and decoration.

`inference` finds the layout, and `heads` the rows at which its turns begin. `header`, `footer` and `notices`
tell what nobody said, by where it stands and how it breaks the turns' `habits`. `speech` gathers the rest,
and `doubts` checks the result.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from bot.transcripts import markup, names
from bot.transcripts.layout import Layout
from bot.transcripts.layouts.text import (
    doubts,
    fields,
    footer,
    header,
    heads,
    notes,
    repairs,
    rows,
    sections,
    speech,
)
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.inference import infer
from bot.transcripts.layouts.text.notes import prose
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT
from bot.transcripts.turns import ParsedFile, Turn

__all__ = ["openings", "prose", "read"]

_MOST_TEMPLATES = 8


def read(texts: Sequence[str], layout: Layout | None = None) -> ParsedFile | None:
    """Return the file's turns by the given layout, or else by the one that its rows suggest."""
    parsed = _inferred(texts) if layout is None else _described(texts, layout)
    return parsed and replace(parsed, turns=_public(parsed.turns))


def openings(blocks: Sequence[Sequence[str]]) -> list[tuple[str | None, list[str]]]:
    """Return the speaker that each block of rows opens with, if any, and the rest of its rows."""
    body = rows.prepared([text for block in blocks for text in ("", *block)])
    layout = infer(body)
    found = heads.find(layout.turns, body) if layout else []
    by_number = {body[head.at].number: head for head in found if head.end == head.at + 1}
    numbers = accumulate((len(block) + 1 for block in blocks), initial=2)
    return [
        (head.name, [head.words, *block[1:]]) if head and (head.words or block[1:]) else (None, list(block))
        for block, head in zip(blocks, map(by_number.get, numbers), strict=False)
    ]


def _described(texts: Sequence[str], layout: Layout) -> ParsedFile | None:
    first, turns = max(layout.first_row, 1), layout.turns[:_MOST_TEMPLATES]
    body = [row for row in rows.prepared(texts) if first <= row.number <= (layout.last_row or len(texts))]
    speaking = {head.at for head in heads.candidates(turns, body) if head.words}
    ignored = heads.candidates(layout.ignored[:_MOST_TEMPLATES], body)
    left_out = {at for head in ignored for at in range(head.at, head.end)} - speaking
    body = [row for at, row in enumerate(body) if at not in left_out]
    habits = Habits(body, heads.find(turns, body))
    if not habits.heads:
        return None
    return ParsedFile("text", speech.gather(habits, range(len(body))), texts[: first - 1], certain=False)


def _inferred(texts: Sequence[str]) -> ParsedFile | None:
    body = rows.prepared(texts)
    layout = infer(body)
    if layout is None:
        return None
    habits = repairs.repaired(Habits(body, heads.find(layout.turns, body)))
    if unspoken := sections.unspoken(habits):
        habits = Habits(body, (head for at, head in habits.heads.items() if at not in unspoken))
    # A change log has names and times too, but of many days.
    days = {head.stamp.date for head in habits.heads.values() if head.stamp} - {""}
    if (layout.turns and not habits.heads) or len(days) > max(len(habits.heads) / 2, 1):
        return None
    heading = header.transcript_heading(habits)
    if heading is None and fields.are_all(habits):
        return None
    first = header.end(habits, heading)
    span = range(first, footer.start(habits, first))
    if heading is None and notes.are_typed(habits, span):
        return _minutes(habits, span)
    parsed = _transcript(habits, span, titled=heading is not None)
    return parsed or (_minutes(habits, span) if notes.could_be_typed(habits) else None)


def _minutes(habits: Habits, span: range) -> ParsedFile | None:
    """Read typed minutes whole. If they say who came, a label such as "Beschluss" is nobody's name."""
    present = notes.attendees(habits, span.start)
    speaking = notes.speaking([head for at, head in habits.heads.items() if at in span], present)
    habits = Habits(habits.rows, speaking)
    if not speaking or not (present or _take_turns(habits, speaking)):
        return None
    turns = speech.gather(habits, range(notes.header_end(habits, span.start), len(habits.rows)), notes=True)
    certain = bool(present) and any(map(habits.comes_back, speaking))
    above = [row.text for row in habits.rows[: span.start]]
    return ParsedFile("text", turns, above, certain, notes=True, doubtful=doubts.have_odd_speakers(turns))


def _transcript(habits: Habits, span: range, titled: bool) -> ParsedFile | None:
    """Read the speech alone."""
    texts = [row.text for row in habits.rows]
    above, speaking = texts[: span.start], [head for at, head in habits.heads.items() if at in span]
    signed = titled or any(map(footer.is_a_tools, texts[span.stop :][:3]))
    share = sum(len(texts[at]) for at in span) / sum(map(len, texts))
    mentioned = any(re.search(TRANSCRIPT, text, re.I) for text in above[:12])
    recorded = not habits.bulleted and (signed or (mentioned and (habits.timed or share > 0.25)))
    # Otherwise the labels may be a few topics or times in a page of notes.
    if not (
        recorded
        or (share > (0.15 if len(speaking) > 3 - habits.timed else 0.4) and _take_turns(habits, speaking))
    ):
        return None
    turns = speech.gather(habits, span, signed=signed)
    if any("**" in head.style for head in speaking) or (signed and not habits.timed):
        for turn in turns:
            turn.rows = list(map(markup.unescaped, turn.rows))
    dates = [head.stamp.date for head in speaking[:1] if head.stamp]
    cued = any(stamp.end for stamp in habits.markers.values())
    return ParsedFile(
        "text", turns, [*above, *dates], recorded or cued, doubtful=doubts.is_doubtful(habits, span, turns)
    )


def _take_turns(habits: Habits, speaking: Sequence[Head]) -> bool:
    """Return whether the labels come back or answer each other, or else are much of a plain page."""
    if not speaking or any(map(habits.comes_back, speaking)):
        return True
    if habits.timed and not all(names.looks_like_name(head.name or "") for head in speaking):
        return False
    if any(map(habits.answers, speaking)):
        return True
    headings = sum(sections.is_heading(habits, at) for at in range(1, len(habits.rows)))
    return headings < 2 and (habits.timed or len(speaking) >= len(habits.rows) / 5)


def _public(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Leave out a chat's private messages."""
    if not any(names.is_addressed(turn.speaker or "") for turn in turns):
        return turns
    senders = (names.public_sender(turn.speaker or "", addressed=True) for turn in turns)
    return [replace(turn, speaker=sender) for turn, sender in zip(turns, senders, strict=True) if sender]
