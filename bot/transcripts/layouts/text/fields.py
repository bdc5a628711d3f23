"""Recognises notes whose labels are topics or a form's fields, and not speakers, in any language."""

from collections import defaultdict
from collections.abc import Sequence

from bot.transcripts import markup, names
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.text import count_words

_Block = list[tuple[str, str]]
"""The label and the value of each row, between two blank ones."""


def are_all(habits: Habits) -> bool:
    """Return whether the labels name things. Then few of the entries answer anybody."""
    if habits.timed or sum(map(habits.answers, habits.heads.values())) >= len(habits.heads) / 3:
        return False
    return _are_topics(habits) or _are_a_form(habits)


def _are_topics(habits: Habits) -> bool:
    """Return whether no label comes back, and some are plainly no names."""
    things = sum(map(names.is_thing, habits.speakers))
    return len(habits.speakers) == len(habits.heads) and things >= len(habits.heads) / 5


def _are_a_form(habits: Habits) -> bool:
    """Return whether most labels are in blocks with the same ones in the same order, and one is a field."""
    forms = defaultdict[tuple[str, ...], list[_Block]](list)
    for block in _blocks(habits):
        forms[tuple(label for label, _ in block[1:])].append(block)
    labels, blocks = max(forms.items(), key=lambda form: len(form[1]) * len(form[0]))
    filled_in = sum(habits.speakers[label.casefold()] for label in set(labels))
    repeats = len(blocks) > 1 and len(set(labels)) == len(labels) > 1 and filled_in >= len(habits.heads) / 2
    return repeats and any(map(_is_a_field, zip(*blocks, strict=True)))


def _blocks(habits: Habits) -> list[_Block]:
    blocks: list[_Block] = []
    for row in habits.rows:
        if row.apart or not blocks:
            blocks.append([])
        blocks[-1].append(names.split_label(markup.plain(row.text[:200])) or ("", row.text))
    return blocks


def _is_a_field(entries: Sequence[tuple[str, str]]) -> bool:
    """Return whether the entries at one place in each block have a field's label, a count, or one word."""
    labels = {label for label, _ in entries}
    counted = len(labels) == len(entries) and all(label[-1:].isdecimal() for label in labels)
    one_word = all(label and value.isalpha() and count_words(value) < 2 for label, value in entries)
    return counted or one_word or all(map(names.is_heading, labels))
