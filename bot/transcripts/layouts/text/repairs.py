"""Corrects the heads where they have more than their template says: a status, a badge or a preview."""

import re
from collections import Counter
from collections.abc import Iterator

from bot.transcripts import names
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head

_NAME = re.compile(r"[^\W\d][\w'’.-]{0,40}(?: [\w'’.-]{1,40}){0,6}")


def repaired(habits: Habits) -> Habits:
    """Return the habits of the corrected heads. Only heads above their words have room for extras."""
    for repair in (_with_missed_heads, _with_rows_above, _with_rows_below) * habits.words_below:
        if (heads := list(repair(habits))) != list(habits.heads.values()):
            habits = Habits(habits.rows, heads)
    return habits


def _with_missed_heads(habits: Habits) -> Iterator[Head]:
    """Add each short row that opens with a name, and has a time that falls between its neighbours'."""
    missed = [
        Head(at, at + 1, name, "", stamp, head.style)
        for head, at, stamp in habits.later_stamps()
        if head.end == head.at + 1 and not habits.ends_turn(at) and (name := _name_in(habits, at, head.style))
    ]
    yield from sorted([*habits.heads.values(), *missed], key=lambda head: head.at)


def _name_in(habits: Habits, at: int, style: str) -> str | None:
    row = habits.rows[at]
    name = _NAME.search(row.masked) if len(row.text) <= 120 else None
    if not name or habits.is_finished(at) or habits.is_bullet(at):
        return None
    rest = row.masked.replace(name[0], "n", 1).replace("\2", "")
    if re.search(r"\w \w+ \w| to ", rest):
        return None
    as_usual = rest == style != "n \1" and row.apart
    return (
        name[0] if as_usual or name[0].casefold() in habits.speakers or names.is_full_name(name[0]) else None
    )


def _with_rows_above(habits: Habits) -> Iterator[Head]:
    """Take in a full name above a badge such as "Host", or a preview that most heads have their name in."""
    firsts = {0, *(head.end + more for head in habits.heads.values() for more in (0, 1))}
    above = {
        at: habits.rows[at - 1].text.strip()
        for at in habits.heads
        if habits.timed and not (at in firsts or habits.rows[at].apart or habits.is_finished(at - 1))
    }
    previews = {at for at, text in above.items() if text.endswith(f" {habits.heads[at].name}")}
    counts = Counter(above.values())
    for at, head in habits.heads.items():
        name, text = head.name or "", above.get(at, "")
        stacked = habits.rows[at].text.strip() == name and " " not in name
        if at in previews and len(previews) > len(habits.heads) / 2:
            yield head._replace(at=at - 1)
        elif stacked and names.is_full_name(text) and 1 < counts[text] <= habits.speakers[name.casefold()]:
            yield head._replace(at=at - 1, name=text)
        else:
            yield head


def _with_rows_below(habits: Habits) -> Iterator[Head]:
    """Take in the row between a head and its words, if most heads have one alike, such as "5 minutes ago"."""

    def shape(head: Head) -> str:
        if head.words or head.end in habits.heads or head.end + 1 >= len(habits.rows):
            return ""
        if habits.ends_turn(head.end) or habits.is_finished(head.end) or head.end in habits.markers:
            return ""
        text = habits.rows[head.end].masked.strip()
        initials = names.initials(names.sender(head.name or "").split())
        return "initials" if text == initials else re.sub(r"\d+", "0", text.replace("\2", ""))

    shapes = {at: shape(head) for at, head in habits.heads.items()}
    counts = Counter(filter(None, shapes.values()))
    for at, head in habits.heads.items():
        yield head._replace(end=head.end + 1) if counts[shapes[at]] > max(len(shapes) / 2, 2) else head
